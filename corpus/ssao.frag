#version 320 es
precision highp float;

// Screen-space ambient occlusion from the depth buffer alone.

#ifndef SAMPLES
#define SAMPLES 12
#endif
#ifndef DISTANCE_FADE
#define DISTANCE_FADE 1
#endif

layout(binding = 0) uniform highp sampler2D depthTexture;

layout(std140, binding = 0) uniform Settings {
    vec2 tanHalfFov;
    float radius; // in view space
    float intensity;
    float bias;
} settings;

layout(location = 0) in vec2 uv;
layout(location = 0) out mediump float visibility;
layout(location = 1) out mediump vec4 packedNormal;

const float PI = 3.14159265;
const float GOLDEN_ANGLE = PI * (3.0 - sqrt(5.0));
const float NEAR = 0.25;
const float FAR = 200.0;
const mat2 TURN = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));

vec3 viewPosition(vec2 coord) {
    float depth = textureLod(depthTexture, coord, 0.0).r;
    float z = NEAR * FAR / mix(FAR, NEAR, depth);
    return vec3((coord * 2.0 - 1.0) * settings.tanHalfFov, -1.0) * z;
}

// Bit reversal spreads the sixteen angles of a 4x4 block evenly.
mediump float startAngle(ivec2 pixel) {
    int cell = bitfieldInsert(pixel.x & 3, pixel.y, 2, 2);
    return float(bitfieldReverse(uint(cell)) >> 28) * (2.0 * PI / 16.0);
}

mediump float obscurance(vec3 origin, mediump vec3 normal, vec2 coord) {
    vec3 toSample = viewPosition(coord) - origin;
    float reach = length(toSample) + 1e-3;
    mediump float elevation = max(dot(toSample, normal) / reach - settings.bias, 0.0);
    return elevation / (1.0 + pow(reach / max(settings.radius, 0.01), 2.0));
}

void main() {
    vec3 origin = viewPosition(uv);
    vec3 facing = cross(dFdx(origin), dFdy(origin));
    mediump vec3 normal = facing / max(length(facing), 1e-12);
    packedNormal = vec4(normal * 0.5 + 0.5, 1.0);

    if (-origin.z > 0.99 * FAR) {
        visibility = 1.0; // sky
        return;
    }

    vec2 extent = min(0.5 * settings.radius / (-origin.z * settings.tanHalfFov), 0.1);
    mediump float angle = startAngle(ivec2(gl_FragCoord.xy));
    vec2 direction = vec2(cos(angle), sin(angle));

    mediump float sum = 0.0;
    mediump vec3 bentNormal = normal;
    for (int i = 0; i < SAMPLES; ++i) {
        vec2 coord = uv + direction * extent * sqrt((float(i) + 0.5) / float(SAMPLES));
        direction = TURN * direction;
        if (any(notEqual(coord, clamp(coord, 0.0, 1.0)))) {
            continue;
        }
        mediump float blocked = obscurance(origin, normal, coord);
        sum += blocked;
        bentNormal.xy -= direction * blocked;
    }

    mediump float occlusion = settings.intensity * 2.0 * sum / float(SAMPLES);
#if DISTANCE_FADE
    occlusion *= 1.0 - smoothstep(0.25 * FAR, 0.5 * FAR, -origin.z);
#endif
    visibility = clamp(1.0 - occlusion, 0.0, 1.0);
}
