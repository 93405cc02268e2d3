#version 100
// A belt that scrolls its texture, by the fraction of its offset alone.
precision mediump float;

uniform sampler2D belt;
uniform highp float time;
varying vec2 uv;

void main() {
    float travelled = fract(time * 0.25);
    vec4 texel = texture2D(belt, vec2(uv.x + travelled, uv.y));
    gl_FragColor = vec4(texel.rgb * 0.9, 1.0);
}
