#version 300 es
// A tile from an atlas of 4096 texels, with highp coordinates and a mediump colour.
precision mediump float;

uniform sampler2D atlas;
uniform highp vec2 tileCorner;
uniform vec4 tint;
in highp vec2 uv;
out vec4 color;

const float TEXEL = 1.0 / 4096.0;

void main() {
    highp vec2 place = tileCorner + uv * 64.0 * TEXEL;
    color = texture(atlas, place) * tint;
}
