#version 400 core

#define CASCADES 3

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texCoord;
layout(location = 3) in mat4 instanceTransform;

uniform mat4 viewMatrix;
uniform mat4 projectionMatrix;
uniform mat4 lightMatrices[CASCADES];
uniform float normalOffset;

out Varyings {
    vec3 normal;
    vec2 texCoord;
    float viewDepth;
    vec3 shadowCoord[CASCADES];
} vsOut;

// From clip space to texture space.
const mat4 TO_TEXTURE = mat4(0.5, 0.0, 0.0, 0.0,
                             0.0, 0.5, 0.0, 0.0,
                             0.0, 0.0, 0.5, 0.0,
                             0.5, 0.5, 0.5, 1.0);

void main()
{
    vec4 world = instanceTransform * vec4(position, 1.0);
    vec3 worldNormal = normalize(transpose(inverse(mat3(instanceTransform))) * normal);
    vec4 view = viewMatrix * world;

    // Each cascade's texels are twice as wide as the last one's, and so is its offset.
    for (int i = 0; i < CASCADES; i++) {
        vec3 lifted = world.xyz + worldNormal * normalOffset * float(1 << i);
        vsOut.shadowCoord[i] = (TO_TEXTURE * (lightMatrices[i] * vec4(lifted, 1.0))).xyz;
    }

    vsOut.normal = worldNormal;
    vsOut.texCoord = texCoord;
    vsOut.viewDepth = -view.z;
    gl_Position = projectionMatrix * view;
}
