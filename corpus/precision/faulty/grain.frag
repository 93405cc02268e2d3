#version 300 es
// Film grain from the sine hash, which lives on the digits that 16 bits lack.
precision mediump float;

uniform sampler2D scene;
in vec2 uv;
out vec4 color;

float hash(vec2 p) {
    return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453); // fault
}

void main() {
    vec3 base = texture(scene, uv).rgb;
    color = vec4(base + (hash(uv) - 0.5) * 0.2, 1.0);
}
