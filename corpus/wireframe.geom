#version 150

// Gives each corner its distance in pixels from the opposite edge.

#ifndef FLAT_SHADING
#define FLAT_SHADING 0
#endif

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in Vertex
{
    vec3 viewPosition;
    vec3 viewNormal;
    vec4 color;
} corners[];

out vec3 normal;
out vec4 fillColor;
noperspective out vec3 edgeDistance;
flat out float screenArea;

uniform vec2 viewportSize;

vec2 toPixels(vec4 clip)
{
    return 0.5 * viewportSize * clip.xy / max(clip.w, 0.001);
}

float cross2(vec2 a, vec2 b)
{
    return a.x * b.y - a.y * b.x;
}

void main()
{
    vec2 pixels[3];
    for (int i = 0; i < 3; i++)
        pixels[i] = toPixels(gl_in[i].gl_Position);

    float twiceArea = abs(cross2(pixels[1] - pixels[0], pixels[2] - pixels[0]));
    if (twiceArea < 1e-6)
        return;

    vec3 faceNormal = cross(corners[1].viewPosition - corners[0].viewPosition,
                            corners[2].viewPosition - corners[0].viewPosition);

    for (int i = 0; i < 3; i++)
    {
        vec3 heights = vec3(0.0);
        heights[i] = twiceArea / distance(pixels[(i + 1) % 3], pixels[(i + 2) % 3]);

        edgeDistance = heights;
#if FLAT_SHADING
        normal = faceNormal;
#else
        normal = corners[i].viewNormal;
#endif
        fillColor = corners[i].color;
        screenArea = 0.5 * twiceArea;
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
    EndPrimitive();
}
