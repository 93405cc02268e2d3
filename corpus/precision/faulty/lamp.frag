#version 300 es
// A point light in a large level. Beyond 256 units the squared distance is infinite.
precision mediump float;

uniform vec3 lampColor;
in vec2 uv;
out vec4 color;

const float LEVEL_SIZE = 900.0;

void main() {
    vec3 toLamp = vec3((0.5 - uv) * LEVEL_SIZE, 120.0);
    float squared = dot(toLamp, toLamp); // fault
    float facing = toLamp.z * inversesqrt(squared);
    color = vec4(lampColor * facing, 1.0);
}
