#version 100
// A belt that scrolls its texture. The offset grows until the coordinate has no digits left.
precision mediump float;

uniform sampler2D belt;
uniform float time;
varying vec2 uv;

void main() {
    float travelled = time * 0.25; // fault
    vec4 texel = texture2D(belt, vec2(uv.x + travelled, uv.y));
    gl_FragColor = vec4(texel.rgb * 0.9, 1.0);
}
