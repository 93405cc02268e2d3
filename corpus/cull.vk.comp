#version 460

// Tests each object against the frustum and writes an indirect draw for those that pass.

layout(local_size_x = 64, local_size_x_id = 0) in;

layout(constant_id = 1) const bool OCCLUSION_CULLING = true;
layout(constant_id = 2) const uint LOD_BIAS = 0;

const uint MAX_LODS = 4;
const uint FLAG_HIDDEN = 1u << 0;
const uint FLAG_NEVER_CULL = 1u << 1;
const uint FLAG_CASTS_SHADOW = 1u << 2;

struct Lod {
    uint firstIndex;
    uint indexCount;
};

struct Object {
    vec4 bounds; // centre, radius
    Lod lods[MAX_LODS];
    int vertexOffset;
    uint flags;
};

struct DrawCommand {
    uint indexCount;
    uint instanceCount;
    uint firstIndex;
    int vertexOffset;
    uint firstInstance;
};

layout(std430, set = 0, binding = 0) readonly buffer Objects {
    Object objects[];
};

layout(std430, set = 0, binding = 1) buffer Draws {
    uint drawCount;
    uint triangleCount;
    DrawCommand draws[];
};

// Each texel holds the farthest view depth of the four below it.
layout(set = 1, binding = 0) uniform sampler2D depthPyramid;

layout(push_constant) uniform View {
    mat4 worldToView; // looking along +z
    vec2 focal;
    float nearPlane;
    float farPlane;
    float lodDistance;
} view;

bool inFrustum(vec3 center, float radius) {
    // The frustum is symmetric, so one test covers a plane and its mirror image.
    vec2 outside = (abs(center.xy) * view.focal - center.z) * inversesqrt(view.focal * view.focal + 1.0);
    return all(lessThan(outside, vec2(radius)))
        && center.z + radius > view.nearPlane
        && center.z - radius < view.farPlane;
}

bool occluded(vec3 center, float radius) {
    float front = center.z - radius;
    if (front <= max(view.nearPlane, 0.0)) {
        return false;
    }

    // The screen rectangle of the sphere's bounding box.
    vec4 box = (center.xyxy + vec4(-radius, -radius, radius, radius)) * view.focal.xyxy;
    vec4 nearFace = box / front;
    vec4 farFace = box / (center.z + radius);
    vec4 rect = vec4(min(nearFace.xy, farFace.xy), max(nearFace.zw, farFace.zw));
    rect = clamp(rect * 0.5 + 0.5, 0.0, 1.0);

    vec2 texels = (rect.zw - rect.xy) * textureSize(depthPyramid, 0);
    float level = ceil(log2(max(max(texels.x, texels.y), 1.0)));

    float farthest = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        vec2 uv = mix(rect.xy, rect.zw, bvec2(corner & 1, corner & 2));
        farthest = max(farthest, textureLod(depthPyramid, uv, level).x);
    }
    return front > farthest;
}

uint pickLod(float range) {
    uint steps = uint(clamp(range / max(view.lodDistance, 0.01), 0.0, 255.0));
    return min(uint(findMSB(steps) + 1) + LOD_BIAS, MAX_LODS - 1);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= objects.length() || (objects[id].flags & FLAG_HIDDEN) != 0) {
        return;
    }

    vec3 center = (view.worldToView * vec4(objects[id].bounds.xyz, 1.0)).xyz;
    float radius = objects[id].bounds.w;
    bool castsShadow = (objects[id].flags & FLAG_CASTS_SHADOW) != 0;

    bool visible = inFrustum(center, radius);
    if (OCCLUSION_CULLING) {
        visible = visible && !occluded(center, radius);
    }

    if (visible || (objects[id].flags & FLAG_NEVER_CULL) != 0) {
        Lod lod = objects[id].lods[pickLod(length(center))];
        uint slot = atomicAdd(drawCount, 1);
        if (slot < draws.length()) {
            draws[slot] = DrawCommand(lod.indexCount, 1, lod.firstIndex, objects[id].vertexOffset, id);
            atomicAdd(triangleCount, lod.indexCount / 3);
        }
    }
}
