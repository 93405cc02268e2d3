#version 300 es

#ifndef MAX_JOINTS
#define MAX_JOINTS 32
#endif
#ifndef INFLUENCES
#define INFLUENCES 4
#endif
#ifndef MORPH_TARGET
#define MORPH_TARGET 1
#endif

layout(location = 0) in vec3 aPosition;
layout(location = 1) in vec3 aNormal;
layout(location = 2) in vec2 aUv;
layout(location = 3) in uvec4 aJoints;
layout(location = 4) in vec4 aWeights;
layout(location = 5) in vec3 aMorphPosition;
layout(location = 6) in vec3 aMorphNormal;

// Affine transforms stored as three rows, so they multiply from the right.
layout(std140) uniform Skeleton {
    mat3x4 joints[MAX_JOINTS];
};

uniform mat4 uModelView;
uniform mat4 uProjection;
uniform float uMorphWeight;
uniform float uOutlineWidth;

out vec3 vViewPos;
out vec3 vNormal;
out vec2 vUv;
flat out uint vMainJoint;

// The depth pre-pass must produce the same positions.
invariant gl_Position;

struct Vertex {
    vec3 position;
    vec3 normal;
};

vec3 rotateByQuaternion(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void morph(inout Vertex v) {
#if MORPH_TARGET
    v.position += aMorphPosition * uMorphWeight;
    v.normal += aMorphNormal * uMorphWeight;
#endif
}

void skin(inout Vertex v) {
    mat3x4 blended = mat3x4(0.0);
    float total = 0.0;
    for (int i = 0; i < INFLUENCES; i++) {
        blended += joints[min(aJoints[i], uint(MAX_JOINTS - 1))] * aWeights[i];
        total += aWeights[i];
    }
    if (total < 0.001) {
        return; // not bound to the skeleton
    }
    v.position = vec4(v.position, 1.0) * blended / total;
    v.normal = vec4(v.normal, 0.0) * blended;
}

void main() {
    Vertex v = Vertex(aPosition, aNormal);
    morph(v);
    skin(v);

    vec4 viewPos = uModelView * vec4(v.position, 1.0);
    vViewPos = viewPos.xyz;
    vNormal = normalize(mat3(uModelView) * v.normal);
    vUv = aUv;
    vMainJoint = aJoints.x;
    gl_Position = uProjection * viewPos;
}
