#version 410 core

#ifndef TRIPLANAR_ROCK
#define TRIPLANAR_ROCK 1
#endif

const int SAND = 0;
const int GRASS = 1;
const int ROCK = 2;
const int SNOW = 3;

const float TILING = 1.0 / 8.0;
const float SHORE_LINE = 0.12;
const float SNOW_LINE = 0.7;

uniform sampler2DArray layers;
uniform vec3 eyePosition;
uniform vec3 sunDirection;
uniform vec3 hazeColor;
uniform float hazeDensity;

in vec3 worldPosition;
in vec3 worldNormal;
in float altitude;
flat in float tessLevel;

layout(location = 0) out vec4 fragColor;

float lattice(ivec2 cell)
{
    uint h = uint(cell.x) * 0x9E3779B1u + uint(cell.y) * 0x7F4A7C15u;
    h = (h ^ (h >> 15)) * 0x9E3779B1u;
    return float(bitfieldExtract(h, 16, 16)) / 65535.0;
}

float valueNoise(vec2 p)
{
    ivec2 cell = ivec2(floor(p));
    vec2 t = smoothstep(0.0, 1.0, p - vec2(cell));
    return mix(mix(lattice(cell), lattice(cell + ivec2(1, 0)), t.x),
               mix(lattice(cell + ivec2(0, 1)), lattice(cell + ivec2(1, 1)), t.x), t.y);
}

float fractalNoise(vec2 p, int octaves)
{
    float sum = 0.0;
    float amplitude = 0.5;
    while (octaves-- > 0) {
        sum += amplitude * (valueNoise(p) - 0.5);
        p = p * 2.0 + 17.0;
        amplitude *= 0.5;
    }
    return sum;
}

vec3 layer(int index, vec2 plane)
{
    return texture(layers, vec3(plane * TILING, index)).rgb;
}

vec3 rock(vec3 p, vec3 n)
{
#if TRIPLANAR_ROCK
    return mat3(layer(ROCK, p.zy), layer(ROCK, p.xz), layer(ROCK, p.xy)) * (n * n);
#else
    return layer(ROCK, p.xz);
#endif
}

void main()
{
    vec3 n = normalize(worldNormal);
    vec3 levelColor = mix(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), tessLevel / 32.0);

    // Noise keeps the borders between layers from following contour lines.
    float height = altitude + 0.15 * fractalNoise(worldPosition.xz * 0.05, 3);

    vec3 albedo = layer(SAND, worldPosition.xz);
    albedo = mix(albedo, layer(GRASS, worldPosition.xz), smoothstep(SHORE_LINE, SHORE_LINE + 0.04, height));
    albedo = mix(albedo, layer(SNOW, worldPosition.xz), smoothstep(SNOW_LINE, SNOW_LINE + 0.08, height));
    albedo = mix(rock(worldPosition, n), albedo, smoothstep(0.6, 0.8, n.y));

    vec3 color = albedo * (0.25 * hazeColor + max(dot(n, normalize(sunDirection)), 0.0));
    float clarity = exp(-hazeDensity * distance(eyePosition, worldPosition));
    fragColor = vec4(mix(hazeColor, color, clarity), 1.0);
}
