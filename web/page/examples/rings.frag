#version 300 es
precision highp float;

#define RINGS 3

uniform float time;
in vec2 uv;
out vec4 color;

// A rainbow, as t goes from 0 to 1.
vec3 palette(float t) {
    const float tau = 2.0 * 3.14159265;
    return 0.5 + 0.5 * cos(tau * (t + vec3(0.0, 0.33, 0.67)));
}

float glow(float gap) {
    return 0.02 / (abs(gap) + 0.01);
}

void main() {
    vec2 centred = uv * 2.0 - 1.0;
    vec3 total = vec3(0.0, 0.0, 0.0);
    for (int ring = 0; ring < RINGS; ring++) {
        float share = float(ring) / float(RINGS);
        float ripple = 0.05 * sin(atan(centred.y, centred.x) * 6.0 + time + 9.0 * share);
        total = total + palette(share) * glow(length(centred) - 0.3 - 0.75 * share + ripple);
    }
    color = vec4(total, 1.0);
}
