// Breaks a mesh into shrinking triangles with lit edges, in a geometry stage.
#version 150
uniform mat4 view_projection;
uniform float wind;

#pragma shader_stage(vertex)
in vec4 position;
in vec3 tint;
in vec2 lightmap_uv;
out Surface {
	vec2 uv;
	float gloss;
	vec3 tangent;  // for a normal map that this material lacks
} surface;

void main() {
	surface.uv = position.xy * 0.5 + 0.5;
	surface.gloss = 0.25;
	surface.tangent = normalize(vec3(1.0, position.yx));
	passthrough;
}

#pragma shader_stage(geometry)
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

void main() {
	vec4 middle = (position[0] + position[1] + position[2]) / 3.0;
	for (int i = 0; i < 3; i++) {
		noperspective out vec3 corner = vec3(i == 0, i == 1, i == 2);
		out int shard = gl_PrimitiveIDIn;
		out vec3 tint = mix(tint[i], tint[0], 0.5);
		gl_Position = view_projection * mix(position[i], middle, 0.2 * abs(sin(wind)));
		passthrough[i];
		EmitVertex();
	}
	EndPrimitive();
}

#pragma shader_stage(fragment)
void main() {
	float edge = 1.0 - smoothstep(0.0, 0.1, min(corner.x, min(corner.y, corner.z)));
	vec3 face = tint * (0.5 + 0.5 * surface.uv.y) + 0.1 * float(shard);
	out vec4 color = vec4(face + edge * surface.gloss, 1.0);
}
