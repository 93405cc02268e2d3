#version 300 es
// A checkerboard. Its integers are mediump, and stay far below 32,767.
precision mediump float;

uniform vec3 lightColor;
uniform vec3 darkColor;
out vec4 color;

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy) / 16;
    color = vec4((cell.x + cell.y) % 2 == 0 ? lightColor : darkColor, 1.0);
}
