#version 330 core

#ifndef HAS_TANGENTS
#define HAS_TANGENTS 1
#endif

layout(location = 0) in vec3 aPosition;
layout(location = 1) in vec3 aNormal;
layout(location = 2) in vec4 aTangent; // w is the handedness
layout(location = 3) in vec2 aTexCoord;
layout(location = 4) in vec4 aColor;

layout(std140) uniform Camera {
    mat4 view;
    mat4 projection;
    vec3 position;
    float exposure;
} camera;

uniform mat4 model;
uniform mat4 previousModel;
uniform mat3 normalMatrix;
uniform vec4 uvTransform; // scale in xy, offset in zw

out vec3 vWorldPos;
out vec3 vNormal;
out vec4 vTangent;
out vec2 vTexCoord;
out vec4 vColor;
out float vViewDepth;

vec3 anyPerpendicular(vec3 n)
{
    vec3 axis = abs(n.y) < 0.99 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0);
    return normalize(cross(axis, n));
}

void main()
{
    vec4 worldPos = model * vec4(aPosition, 1.0);
    vec4 previousPos = previousModel * vec4(aPosition, 1.0);
    vec4 viewPos = camera.view * worldPos;

    vWorldPos = worldPos.xyz;
    vNormal = normalize(normalMatrix * aNormal);
#if HAS_TANGENTS
    vTangent = vec4(normalize(mat3(model) * aTangent.xyz), aTangent.w);
#else
    vTangent = vec4(anyPerpendicular(vNormal), 1.0);
#endif
    vTexCoord = aTexCoord * uvTransform.xy + uvTransform.zw;
    vColor = aColor;
    vViewDepth = -viewPos.z;

    gl_Position = camera.projection * viewPos;
}
