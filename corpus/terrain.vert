#version 410 core

// One instance for each quad patch of the grid; there are no vertex buffers.

uniform sampler2D heightMap;
uniform int patchesPerSide;
uniform float worldSize;
uniform float heightScale;

out ControlPoint {
    vec3 position;
    vec2 uv;
} point;

const ivec2 CORNERS[4] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1));

void main()
{
    int side = max(patchesPerSide, 1);
    ivec2 cell = ivec2(gl_InstanceID % side, gl_InstanceID / side);
    vec2 uv = vec2(cell + CORNERS[gl_VertexID & 3]) / float(side);
    vec2 ground = (uv - 0.5) * worldSize;

    point.position = vec3(ground.x, textureLod(heightMap, uv, 0.0).r * heightScale, ground.y);
    point.uv = uv;
}
