// The fragment stage of dunes.glsl, with its interface written out.
#version 330
uniform vec3 sun;
in float v_height;
in vec3 v_normal;
flat in int v_stripe;
in vec3 v_tint;
in vec4 v_position;
out vec4 color;

void main() {
	float light = max(dot(normalize(v_normal), normalize(sun)), 0.1);
	vec3 sand = v_tint * (0.8 + 0.05 * float(v_stripe)) * light;
	color = vec4(mix(vec3(0.9, 0.8, 0.7), sand, smoothstep(-0.4, 0.1, v_height)), v_position.x);
}
