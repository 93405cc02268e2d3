#version 300 es
// Shades a slope by its direction. The squares of small differences fall below the least half.
precision mediump float;

in vec2 uv;
out vec4 color;

void main() {
    vec2 slope = (uv + 0.2) * 0.0004;
    float squared = slope.x * slope.x + slope.y * slope.y; // fault
    color = vec4(slope * inversesqrt(squared), 0.0, 1.0);
}
