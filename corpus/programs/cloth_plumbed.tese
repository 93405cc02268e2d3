// The evaluation stage of cloth.glsl, with its interface written out.
#version 410
layout(triangles, equal_spacing, ccw) in;
uniform mat4 view_projection;
in vec4 c_position[];
in vec3 c_tint[];
in float c_slack[];
patch in float c_phase;
out vec3 e_normal;
out vec3 e_tint;
#define BLEND(v) (gl_TessCoord.x * v[0] + gl_TessCoord.y * v[1] + gl_TessCoord.z * v[2])

void main() {
	vec2 at = BLEND(c_position).xy;
	float wave = 0.1 * BLEND(c_slack);
	e_normal = vec3(-7.0 * wave * cos(7.0 * at.x + c_phase), 0.0, 1.0);
	e_tint = BLEND(c_tint);
	gl_Position = view_projection * vec4(at.x, at.y + wave * sin(7.0 * at.x + c_phase), 0.0, 1.0);
}
