// A tessellated flag that ripples in the wind. The control stage only forwards its vertices.
#version 410
uniform mat4 view_projection;
uniform vec3 sun;
uniform float wind;

#pragma shader_stage(vertex)
in vec4 position;
in vec3 tint;
in vec2 lightmap_uv;

void main() {
	out float slack = position.x * 0.5 + 0.5;
	passthrough;
}

#pragma shader_stage(tesscontrol)
layout(vertices = 3) out;

void main() {
	passthrough;
	if (gl_InvocationID == 0) {
		patch out float phase = wind + slack[0];
		patch out float area = length(cross(position[1].xyz, position[2].xyz));
		gl_TessLevelInner[0] = 6.0;
		for (int side = 0; side < 3; side++)
			gl_TessLevelOuter[side] = 6.0;
	}
}

#pragma shader_stage(tesseval)
layout(triangles, equal_spacing, ccw) in;
#define BLEND(v) (gl_TessCoord.x * v[0] + gl_TessCoord.y * v[1] + gl_TessCoord.z * v[2])

void main() {
	vec2 at = BLEND(position).xy;
	float wave = 0.1 * BLEND(slack);
	out vec3 normal = vec3(-7.0 * wave * cos(7.0 * at.x + phase), 0.0, 1.0);
	out vec3 tint = BLEND(tint);
	gl_Position = view_projection * vec4(at.x, at.y + wave * sin(7.0 * at.x + phase), 0.0, 1.0);
}

#pragma shader_stage(fragment)
out vec4 color;

void main() {
	color = vec4(tint * abs(dot(normalize(normal), normalize(sun))), 1.0);
}
