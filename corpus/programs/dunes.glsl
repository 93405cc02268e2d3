// Wind-shaped sand with height fog. The fragment stage declares no inputs.
#version 330
uniform mat4 view_projection;
uniform vec3 sun;
uniform float wind;

float ridge(vec2 p) {
	return 0.25 * sin(3.0 * p.x + wind) * cos(2.0 * p.y);
}

#pragma shader_stage(vertex)
in vec4 position;
in vec3 tint;
in vec2 lightmap_uv;  // nothing reads it, so it is not forwarded

void main() {
	out float height = ridge(position.xy);
	vec2 slope = vec2(ridge(position.xy + vec2(0.01, 0.0)), ridge(position.xy + vec2(0.0, 0.01)));
	out vec3 normal = vec3((height - slope) * 100.0, 1.0);
	out int stripe = int(tint.r * 4.0);
	out vec4 shadow_coord = view_projection * vec4(position.xy + sun.xy * height, 0.0, 1.0);
	gl_Position = view_projection * vec4(position.xy, height, 1.0);
	passthrough;
}

#pragma shader_stage(fragment)
out vec4 color;

void main() {
	float light = max(dot(normalize(normal), normalize(sun)), 0.1);
	vec3 sand = tint * (0.8 + 0.05 * float(stripe)) * light;
	color = vec4(mix(vec3(0.9, 0.8, 0.7), sand, smoothstep(-0.4, 0.1, height)), position.x);
}
