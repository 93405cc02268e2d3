// The control stage of cloth.glsl, with its interface written out.
#version 410
layout(vertices = 3) out;
uniform float wind;
in vec4 v_position[];
in vec3 v_tint[];
in float v_slack[];
out vec4 c_position[];
out vec3 c_tint[];
out float c_slack[];
patch out float c_phase;

void main() {
	c_position[gl_InvocationID] = v_position[gl_InvocationID];
	c_tint[gl_InvocationID] = v_tint[gl_InvocationID];
	c_slack[gl_InvocationID] = v_slack[gl_InvocationID];
	if (gl_InvocationID == 0) {
		c_phase = wind + v_slack[0];
		gl_TessLevelInner[0] = 6.0;
		for (int side = 0; side < 3; side++)
			gl_TessLevelOuter[side] = 6.0;
	}
}
