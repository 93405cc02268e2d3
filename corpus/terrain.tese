#version 410 core

layout(quads, fractional_even_spacing, cw) in;

in ControlPoint {
    vec3 position;
    vec2 uv;
} points[];

patch in float patchLevel;

uniform sampler2D heightMap;
uniform mat4 viewProjection;
uniform float worldSize;
uniform float heightScale;

out vec3 worldPosition;
out vec3 worldNormal;
out vec2 mapCoord;
out float altitude;
flat out float tessLevel;

#define ROW(a, b, field) mix(points[a].field, points[b].field, gl_TessCoord.x)
#define BILERP(field) mix(ROW(0, 1, field), ROW(2, 3, field), gl_TessCoord.y)
#define HEIGHT(uv, dx, dy) textureLodOffset(heightMap, uv, 0.0, ivec2(dx, dy)).r

vec3 normalAt(vec2 uv)
{
    vec2 spacing = worldSize / vec2(textureSize(heightMap, 0));
    vec2 rise = vec2(HEIGHT(uv, 1, 0) - HEIGHT(uv, -1, 0), HEIGHT(uv, 0, 1) - HEIGHT(uv, 0, -1));
    vec2 slope = rise * heightScale / (2.0 * spacing);
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}

void main()
{
    vec2 uv = BILERP(uv);
    vec3 position = BILERP(position);

    altitude = HEIGHT(uv, 0, 0);
    position.y = altitude * heightScale;

    worldPosition = position;
    worldNormal = normalAt(uv);
    mapCoord = uv;
    tessLevel = patchLevel;
    gl_Position = viewProjection * vec4(position, 1.0);
}
