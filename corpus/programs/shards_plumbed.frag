// The fragment stage of shards.glsl, with its interface written out.
#version 150
noperspective in vec3 g_corner;
flat in int g_shard;
in vec3 g_tint;
in vec2 g_uv;
in float g_gloss;
out vec4 color;

void main() {
	float edge = 1.0 - smoothstep(0.0, 0.1, min(g_corner.x, min(g_corner.y, g_corner.z)));
	vec3 face = g_tint * (0.5 + 0.5 * g_uv.y) + 0.1 * float(g_shard);
	color = vec4(face + edge * g_gloss, 1.0);
}
