#version 300 es
// Fog from a depth buffer. Far depths lie so close to 1 that their difference from it is lost.
precision highp float;

uniform sampler2D sceneColor;
uniform mediump sampler2D sceneDepth;
in vec2 uv;
out vec4 color;

void main() {
    float depth = 0.99 + 0.0099 * texture(sceneDepth, uv).r; // fault
    float metres = 0.1 / (1.0001 - depth);
    color = vec4(mix(texture(sceneColor, uv).rgb, vec3(0.7), 1.0 - exp(-metres * 0.02)), 1.0);
}
