#version 300 es
precision mediump float;
uniform vec3 glow_color;
uniform int ring_count;
in vec2 position;
out vec4 color;

float ring(float radius, int index) { return 0.25 / (1.0 + abs(radius - float(index))); }

void main() {
	float sum = 0.0;
	for (int i = 0; i < ring_count; i++) sum += ring(length(position), i);
	color = vec4(glow_color * sum, position.x * 0.1);
}
