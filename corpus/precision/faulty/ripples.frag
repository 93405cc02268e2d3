#version 300 es
// Rings that spread over a pond. After some minutes they stutter, and then they stand still.
precision mediump float;

uniform float time;
uniform vec3 waterColor;
in vec2 uv;
out vec4 color;

void main() {
    float radius = distance(uv, vec2(0.5));
    float phase = time * 0.7; // fault
    float wave = sin(radius * 6.0 - phase) * 0.5 + 0.5;
    color = vec4(waterColor * (0.6 + 0.4 * wave), 1.0);
}
