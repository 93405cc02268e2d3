#version 100
// A circle of light, measured in pixels. `length` squares its argument on the way.
precision mediump float;

uniform vec2 resolution;
uniform vec3 tint;

void main() {
    vec2 offset = gl_FragCoord.xy - 0.5 * resolution;
    float pixels = length(offset); // fault
    gl_FragColor = vec4(tint * (1.0 - min(pixels / resolution.y, 1.0)), 1.0);
}
