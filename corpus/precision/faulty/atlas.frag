#version 300 es
// A tile from an atlas of 4096 texels. 16 bits tell apart only 1024 places in its upper half.
precision mediump float;

uniform sampler2D atlas;
uniform vec2 tileCorner;
in vec2 uv;
out vec4 color;

const float TEXEL = 1.0 / 4096.0;

void main() {
    vec2 place = tileCorner + uv * 64.0 * TEXEL; // fault
    color = texture(atlas, place);
}
