#version 450

#ifndef MOTION_VECTORS
#define MOTION_VECTORS 1
#endif

layout(constant_id = 1) const bool ALPHA_MASK = false;
layout(constant_id = 2) const float ALPHA_CUTOFF = 0.5;
layout(constant_id = 3) const int DETAIL_LAYERS = 1;

layout(set = 1, binding = 0) uniform sampler linearSampler;
layout(set = 1, binding = 1) uniform texture2D albedoTexture;
layout(set = 1, binding = 2) uniform texture2D normalTexture;
layout(set = 1, binding = 3) uniform texture2D detailTexture;
layout(set = 1, binding = 4) uniform texture2D emissiveTexture;

layout(push_constant) uniform Draw {
    vec4 tint;
    vec2 uvScale;
    float roughness;
    float metalness;
    uint firstInstance;
    uint materialId;
} draw;

layout(location = 0) in vec2 inUv;
layout(location = 1) in mat3 inBasis;
layout(location = 4) in vec4 inClip;
layout(location = 5) in vec4 inPreviousClip;

layout(location = 0) out vec4 outAlbedo; // colour, material
layout(location = 1) out vec4 outSurface; // normal, roughness, metalness
layout(location = 2) out vec2 outMotion;

vec4 fetch(texture2D map, vec2 uv) {
    return texture(sampler2D(map, linearSampler), uv);
}

// Two-channel normal maps leave z implied.
vec3 unpackNormal(vec2 stored) {
    vec2 xy = stored * 2.0 - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.01)));
}

vec2 encodeOctahedral(vec3 n) {
    vec2 p = n.xy / dot(abs(n), vec3(1.0));
    if (n.z < 0.0) {
        vec2 signs = mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
        p = (1.0 - abs(p.yx)) * signs;
    }
    return p * 0.5 + 0.5;
}

vec2 encodeSpherical(vec3 n) {
    return vec2(atan(n.y, n.x) / 3.14159265, n.z) * 0.5 + 0.5;
}

void main() {
    vec4 albedo = fetch(albedoTexture, inUv) * draw.tint;
    vec3 bump = unpackNormal(fetch(normalTexture, inUv).xy);

    float frequency = 4.0;
    for (int i = 0; i < DETAIL_LAYERS; i++) {
        bump.xy += (fetch(detailTexture, inUv * frequency).xy - 0.5) * 2.0 / frequency;
        frequency *= 3.0;
    }
    vec3 normal = normalize(inBasis * bump);

    // Roughen where the normal turns quickly, or highlights would flicker.
    vec3 turn = fwidth(normal);
    float roughness = min(draw.roughness + 0.25 * dot(turn, turn), 1.0);

    if (ALPHA_MASK && albedo.a < ALPHA_CUTOFF) {
        discard;
    }

    outAlbedo = vec4(albedo.rgb, float(draw.materialId & 0xFFu) / 255.0);
    outSurface = vec4(encodeOctahedral(normal), roughness, draw.metalness);
    outMotion = vec2(0.0);
#if MOTION_VECTORS
    outMotion = 0.5 * (inClip.xy / inClip.w - inPreviousClip.xy / inPreviousClip.w);
#endif
}
