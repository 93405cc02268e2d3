#version 410 core

#ifndef FRUSTUM_CULLING
#define FRUSTUM_CULLING 1
#endif

#define MAX_LEVEL 32.0

layout(vertices = 4) out;

in ControlPoint {
    vec3 position;
    vec2 uv;
} pointsIn[];

out ControlPoint {
    vec3 position;
    vec2 uv;
} pointsOut[];

patch out float patchLevel;

uniform vec4 frustumPlanes[6];
uniform vec3 eyePosition;
uniform float focalLength; // in pixels
uniform float pixelsPerEdge;
uniform float heightScale;
uniform float lodDistance;

float levelByDistance(vec3 position)
{
    return mix(MAX_LEVEL, 1.0, min(distance(position, eyePosition) / lodDistance, 1.0));
}

// Symmetric in a and b, so that neighbouring patches agree and no cracks open.
float edgeLevel(int a, int b)
{
    precise vec3 middle = (pointsIn[a].position + pointsIn[b].position) * 0.5;
    float span = distance(pointsIn[a].position, pointsIn[b].position);
    float pixels = span * focalLength / max(distance(middle, eyePosition), 0.1);
    return clamp(pixels / max(pixelsPerEdge, 1.0), 1.0, MAX_LEVEL);
}

bool inView()
{
#if FRUSTUM_CULLING
    vec3 center = (pointsIn[0].position + pointsIn[3].position) / 2.0;
    float radius = distance(center, pointsIn[0].position) + heightScale;
    for (int i = 0; i < frustumPlanes.length(); ++i) {
        if (dot(frustumPlanes[i], vec4(center, 1.0)) < -radius)
            return false;
    }
#endif
    return true;
}

void main()
{
    pointsOut[gl_InvocationID].position = pointsIn[gl_InvocationID].position;
    pointsOut[gl_InvocationID].uv = pointsIn[gl_InvocationID].uv;

    if (gl_InvocationID == 0) {
        vec4 outer = vec4(0.0); // a level of zero discards the patch
        if (inView())
            outer = vec4(edgeLevel(0, 2), edgeLevel(0, 1), edgeLevel(1, 3), edgeLevel(2, 3));

        for (int i = 0; i < 4; ++i)
            gl_TessLevelOuter[i] = outer[i];
        gl_TessLevelInner[0] = max(outer.y, outer.w);
        gl_TessLevelInner[1] = max(outer.x, outer.z);
        patchLevel = dot(outer, vec4(0.25));
    }
}
