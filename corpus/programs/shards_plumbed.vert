// The vertex stage of shards.glsl, with its interface written out.
#version 150
in vec4 position;
in vec3 tint;
out vec4 v_position;
out vec3 v_tint;
out vec2 v_uv;
out float v_gloss;

void main() {
	v_position = position;
	v_tint = tint;
	v_uv = position.xy * 0.5 + 0.5;
	v_gloss = 0.25;
}
