#version 300 es
// A point light in a large level, with distances in levels and not in units.
precision mediump float;

uniform vec3 lampColor;
in vec2 uv;
out vec4 color;

void main() {
    vec3 toLamp = vec3(0.5 - uv, 120.0 / 900.0);
    float facing = toLamp.z * inversesqrt(dot(toLamp, toLamp));
    color = vec4(lampColor * facing, 1.0);
}
