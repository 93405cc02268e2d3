// The geometry stage of shards.glsl, with its interface written out.
#version 150
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform mat4 view_projection;
uniform float wind;
in vec4 v_position[];
in vec3 v_tint[];
in vec2 v_uv[];
in float v_gloss[];
noperspective out vec3 g_corner;
flat out int g_shard;
out vec3 g_tint;
out vec2 g_uv;
out float g_gloss;

void main() {
	vec4 middle = (v_position[0] + v_position[1] + v_position[2]) / 3.0;
	for (int i = 0; i < 3; i++) {
		g_corner = vec3(i == 0, i == 1, i == 2);
		g_shard = gl_PrimitiveIDIn;
		g_tint = mix(v_tint[i], v_tint[0], 0.5);
		g_uv = v_uv[i];
		g_gloss = v_gloss[i];
		gl_Position = view_projection * mix(v_position[i], middle, 0.2 * abs(sin(wind)));
		EmitVertex();
	}
	EndPrimitive();
}
