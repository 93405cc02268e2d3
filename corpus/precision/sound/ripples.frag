#version 300 es
// Rings on a pond. The phase is wrapped at highp, and only then handed to 16 bits.
precision mediump float;

uniform highp float time;
uniform vec3 waterColor;
in vec2 uv;
out vec4 color;

void main() {
    float radius = distance(uv, vec2(0.5));
    float phase = mod(time * 0.7, 6.2831853);
    float wave = sin(radius * 6.0 - phase) * 0.5 + 0.5;
    color = vec4(waterColor * (0.6 + 0.4 * wave), 1.0);
}
