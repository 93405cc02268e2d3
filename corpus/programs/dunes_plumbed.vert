// The vertex stage of dunes.glsl, with its interface written out.
#version 330
uniform mat4 view_projection;
uniform float wind;
in vec4 position;
in vec3 tint;
out float v_height;
out vec3 v_normal;
flat out int v_stripe;
out vec3 v_tint;
out vec4 v_position;

float ridge(vec2 p) {
	return 0.25 * sin(3.0 * p.x + wind) * cos(2.0 * p.y);
}

void main() {
	float height = ridge(position.xy);
	vec2 slope = vec2(ridge(position.xy + vec2(0.01, 0.0)), ridge(position.xy + vec2(0.0, 0.01)));
	v_height = height;
	v_normal = vec3((height - slope) * 100.0, 1.0);
	v_stripe = int(tint.r * 4.0);
	v_tint = tint;
	v_position = position;
	gl_Position = view_projection * vec4(position.xy, height, 1.0);
}
