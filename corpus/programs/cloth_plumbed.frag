// The fragment stage of cloth.glsl, with its interface written out.
#version 410
uniform vec3 sun;
in vec3 e_normal;
in vec3 e_tint;
out vec4 color;

void main() {
	color = vec4(e_tint * abs(dot(normalize(e_normal), normalize(sun))), 1.0);
}
