#version 330 core
// Copyright (c) the glslopt authors
// SPDX-License-Identifier: MIT

#ifndef NUM_LIGHTS
#define NUM_LIGHTS 4
#endif
#ifndef USE_NORMAL_MAP
#define USE_NORMAL_MAP 1
#endif

#define saturate(x) clamp(x, 0.0, 1.0)

const float PI = 3.14159265359;
const float MIN_ROUGHNESS = 0.08;
const float GAMMA = 2.2;
const bool SHOW_NORMALS = false;

struct PointLight {
    vec3 position;
    float range;
    vec3 color;
    float intensity;
};

struct Surface {
    vec3 normal;
    vec3 diffuse;
    vec3 f0;
    float alpha;
    float occlusion;
};

layout(std140) uniform Camera {
    mat4 view;
    mat4 projection;
    vec3 position;
    float exposure;
} camera;

uniform PointLight lights[NUM_LIGHTS];
uniform sampler2D baseColorMap;
uniform sampler2D normalMap;
uniform sampler2D ormMap; // occlusion, roughness, metalness
uniform vec4 baseColorFactor;
uniform float roughnessFactor;
uniform float metallicFactor;
uniform float clearcoatFactor;
uniform vec3 skyColor;
uniform vec3 groundColor;

in vec3 vWorldPos;
in vec3 vNormal;
in vec4 vTangent;
in vec2 vTexCoord;
in vec4 vColor;

out vec4 fragColor;

float square(float x) { return x * x; }
float pow5(float x) { return square(square(x)) * x; }

vec3 toLinear(vec3 c) { return pow(max(c, 0.0), vec3(GAMMA)); }
vec3 toGamma(vec3 c) { return pow(max(c, 0.0), vec3(1.0 / GAMMA)); }

float distributionGGX(float NoH, float alpha)
{
    float a2 = square(alpha);
    return a2 / (PI * square(square(NoH) * (a2 - 1.0) + 1.0));
}

float distributionBlinn(float NoH, float shininess)
{
    return (shininess + 2.0) / (2.0 * PI) * pow(NoH, shininess);
}

// Smith's shadowing term with the BRDF's 4 NoL NoV already divided out.
float visibility(float NoV, float NoL, float alpha)
{
    float k = alpha / 2.0;
    return 0.25 / (mix(NoV, 1.0, k) * mix(NoL, 1.0, k));
}

vec3 fresnel(vec3 f0, float cosine)
{
    return f0 + (vec3(1.0) - f0) * pow5(1.0 - cosine);
}

vec3 shadingNormal()
{
    vec3 n = normalize(vNormal);
#if USE_NORMAL_MAP
    vec3 t = normalize(vTangent.xyz - n * dot(n, vTangent.xyz));
    vec3 b = cross(n, t) * vTangent.w;
    vec3 bump = texture(normalMap, vTexCoord).xyz * 2.0 - 1.0;
    n = normalize(mat3(t, b, n) * bump);
#endif
    return n;
}

vec3 shade(Surface s, PointLight light, vec3 V)
{
    vec3 toLight = light.position - vWorldPos;
    float distance2 = dot(toLight, toLight);
    vec3 L = normalize(toLight);
    vec3 H = normalize(L + V);

    float NoV = saturate(dot(s.normal, V));
    float NoL = saturate(dot(s.normal, L));
    float NoH = saturate(dot(s.normal, H));
    float LoH = saturate(dot(L, H));
    float LoV = saturate(dot(L, V));

    // Inverse square, windowed so that it reaches zero at the light's range.
    float window = saturate(1.0 - square(distance2 / max(square(light.range), 1e-4)));
    vec3 radiance = light.color * light.intensity * square(window) / (distance2 + 0.01);

    vec3 F = fresnel(s.f0, LoH);
    vec3 specular = F * distributionGGX(NoH, s.alpha) * visibility(NoV, NoL, s.alpha);
    return ((1.0 - F) * s.diffuse / PI + specular) * radiance * NoL;
}

void main()
{
    vec4 texel = texture(baseColorMap, vTexCoord);
    vec4 base = vec4(toLinear(texel.rgb), texel.a) * baseColorFactor * vColor;
    vec3 orm = texture(ormMap, vTexCoord).rgb;
    float metallic = saturate(orm.b * metallicFactor);

    Surface s;
    s.normal = shadingNormal();
    s.diffuse = base.rgb * (1.0 - metallic);
    s.f0 = mix(vec3(0.04), base.rgb, metallic);
    s.alpha = square(clamp(orm.g * roughnessFactor, MIN_ROUGHNESS, 1.0));
    s.occlusion = orm.r;

    vec3 V = normalize(camera.position - vWorldPos);
    vec3 color = vec3(0.0);
    for (int i = 0; i < NUM_LIGHTS; ++i)
        color += shade(s, lights[i], V);

    vec3 ambient = mix(groundColor, skyColor, s.normal.y * 0.5 + 0.5);
    color += ambient * (s.diffuse + s.f0) * s.occlusion;
    color = 1.0 - exp(-color * camera.exposure);

    if (SHOW_NORMALS)
        color = s.normal * 0.5 + 0.5;

    fragColor = vec4(toGamma(color), base.a);
}
