#version 300 es
// Shades by a pixel's number. `int` is mediump by default here, so the number wraps at 32,767.
precision highp float;

out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int number = pixel.y * 1920 + pixel.x; // fault
    color = vec4(vec3(float(number / 1920) / 1080.0), 1.0);
}
