// The vertex stage of cloth.glsl, with its interface written out.
#version 410
in vec4 position;
in vec3 tint;
out vec4 v_position;
out vec3 v_tint;
out float v_slack;

void main() {
	v_position = position;
	v_tint = tint;
	v_slack = position.x * 0.5 + 0.5;
}
