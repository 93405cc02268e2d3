#version 100
// A circle of light, scaled to the screen before its length is taken.
precision mediump float;

uniform vec2 resolution;
uniform vec3 tint;

void main() {
    vec2 offset = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    gl_FragColor = vec4(tint * (1.0 - min(length(offset), 1.0)), 1.0);
}
