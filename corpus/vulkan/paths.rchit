#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "scene.glsl"

struct Corner {
    vec4 normalAndU;
    vec4 tangentAndV;
};

layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 1, binding = 0) readonly buffer Corners { Corner corners[]; } meshes[];
layout(set = 1, binding = 1) uniform sampler2D albedos[];
layout(shaderRecordEXT, std430) buffer Material {
    vec3 emission;
    int firstTexture;
    vec3 sun;
    int pattern;
} material;

layout(location = SURFACE_RAY) rayPayloadInEXT Bounce bounce;
layout(location = SHADOW_RAY) rayPayloadEXT bool lit;
layout(location = PATTERN_DATA) callableDataEXT Pattern pattern;
hitAttributeEXT vec2 barycentrics;

Corner cornerAt(int which) {
    return meshes[nonuniformEXT(gl_InstanceCustomIndexEXT)].corners[3 * gl_PrimitiveID + which];
}

bool seesSun(vec3 point) {
    uint flags = gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT;
    lit = false;
    traceRayEXT(scene, flags, 0xFF, 0, 0, 1, point, 0.001, material.sun, FAR, SHADOW_RAY);
    return lit;
}

void main() {
    vec3 weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    vec4 first = vec4(0.0), second = vec4(0.0);
    for (int i = 0; i < 3; i++) {
        Corner corner = cornerAt(i);
        first += weights[i] * corner.normalAndU;
        second += weights[i] * corner.tangentAndV;
    }
    vec2 uv = vec2(first.w, second.w);
    vec3 normal = normalize(first.xyz * mat3(gl_WorldToObjectEXT));
    vec3 point = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;

    int layer = gl_GeometryIndexEXT;
    vec3 albedo = textureLod(albedos[material.firstTexture + nonuniformEXT(layer)], uv, 0.0).rgb;
    if (material.pattern >= 0) {
        pattern.uv = uv;
        executeCallableEXT(material.pattern, PATTERN_DATA);
        albedo *= pattern.color;
    }

    float facing = dot(normal, material.sun);
    bounce.radiance = material.emission;
    if (facing > 0.0 && seesSun(point)) bounce.radiance += albedo * facing / PI;
    bounce.weight = albedo;
    bounce.origin = point;
    bounce.direction = cosineDirection(normal, bounce.seed);
}
