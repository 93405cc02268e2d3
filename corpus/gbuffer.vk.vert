#version 450

layout(constant_id = 0) const bool WIND = false;

layout(set = 0, binding = 0) uniform Frame {
    mat4 viewProj;
    mat4 previousViewProj;
    vec4 wind; // direction, strength
    vec2 jitter;
    float time;
} frame;

struct Instance {
    vec4 rotation; // unit quaternion
    vec3 translation;
    float scale;
};

layout(std430, set = 0, binding = 1) readonly buffer Instances {
    Instance instances[];
};

layout(push_constant) uniform Draw {
    vec4 tint;
    vec2 uvScale;
    float roughness;
    float metalness;
    uint firstInstance;
    uint materialId;
} draw;

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec4 inTangent;
layout(location = 3) in vec2 inUv;

layout(location = 0) out vec2 outUv;
layout(location = 1) out mat3 outBasis;
layout(location = 4) out vec4 outClip;
layout(location = 5) out vec4 outPreviousClip;
layout(location = 6) out vec3 outWorld;

out gl_PerVertex {
    vec4 gl_Position;
};

vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

vec3 sway(vec3 root, float height) {
    float phase = frame.time * 1.7 + dot(root.xz, vec2(0.31, 0.23));
    float gust = 0.6 + 0.3 * sin(phase) + 0.1 * sin(phase * 2.9);
    return frame.wind.xyz * frame.wind.w * gust * height * height;
}

void main() {
    Instance instance = instances[draw.firstInstance + gl_InstanceIndex];

    vec3 world = rotate(instance.rotation, inPosition * instance.scale) + instance.translation;
    if (WIND) {
        world += sway(instance.translation, max(inPosition.y, 0.0));
    }

    vec3 normal = rotate(instance.rotation, inNormal);
    vec3 tangent = rotate(instance.rotation, inTangent.xyz);

    outUv = inUv * draw.uvScale;
    outBasis = mat3(tangent, cross(normal, tangent) * inTangent.w, normal);
    outClip = frame.viewProj * vec4(world, 1.0);
    outPreviousClip = frame.previousViewProj * vec4(world, 1.0);
    outWorld = world;

    gl_Position = outClip;
    gl_Position.xy += frame.jitter * gl_Position.w;
}
