#version 400 core

#define CASCADES 3

#ifndef PCF_RADIUS
#define PCF_RADIUS 1
#endif
#ifndef TINT_CASCADES
#define TINT_CASCADES 0
#endif

in Varyings {
    vec3 normal;
    vec2 texCoord;
    float viewDepth;
    vec3 shadowCoord[CASCADES];
} fsIn;

struct Sun {
    vec3 direction;
    vec3 color;
    float depthBias;
    float angularSize;
};

uniform Sun sun;
uniform vec3 ambient;
uniform float cascadeEnds[CASCADES];
uniform sampler2D diffuseMap;
uniform sampler2DArrayShadow shadowMap;

layout(location = 0) out vec4 outColor;

const vec3 CASCADE_TINTS[CASCADES] = vec3[](vec3(1, 0.5, 0.5), vec3(0.5, 1, 0.5), vec3(0.5, 0.5, 1));

int pickCascade(float depth)
{
    for (int i = 0; i < CASCADES - 1; i++) {
        if (depth < cascadeEnds[i])
            return i;
    }
    return CASCADES - 1;
}

// Zero gradients: neighbouring pixels may be in different cascades.
float compare(vec2 uv, int cascade, float depth)
{
    return textureGrad(shadowMap, vec4(uv, cascade, depth), vec2(0.0), vec2(0.0));
}

float hardShadow(vec3 coord, int cascade)
{
    return compare(coord.xy, cascade, coord.z);
}

// Percentage-closer filtering with tent weights.
float filteredShadow(vec3 coord, int cascade)
{
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0).xy);
    float lit = 0.0;
    float total = 0.0;
    for (int y = -PCF_RADIUS; y <= PCF_RADIUS; y++) {
        for (int x = -PCF_RADIUS; x <= PCF_RADIUS; x++) {
            float weight = (PCF_RADIUS + 1 - abs(x)) * (PCF_RADIUS + 1 - abs(y));
            lit += weight * compare(coord.xy + vec2(x, y) * texel, cascade, coord.z);
            total += weight;
        }
    }
    return lit / total;
}

void main()
{
    vec4 albedo = texture(diffuseMap, fsIn.texCoord);
    float cosine = clamp(dot(normalize(fsIn.normal), -normalize(sun.direction)), 0.0, 1.0);
    int cascade = pickCascade(fsIn.viewDepth);
    vec3 tint = CASCADE_TINTS[cascade];

    float lit = 0.0;
    if (cosine > 0.0) {
        vec3 coord = fsIn.shadowCoord[cascade];
        float tangent = sqrt(max(1.0 - cosine * cosine, 0.0)) / max(cosine, 0.2);
        coord.z -= sun.depthBias * (1.0 + tangent);

        bool outside = any(lessThan(coord, vec3(0.0))) || any(greaterThan(coord, vec3(1.0)));
        lit = outside ? 1.0 : filteredShadow(coord, cascade);
    }

    vec3 color = albedo.rgb * (ambient + sun.color * cosine * lit);
#if TINT_CASCADES
    color *= tint;
#endif
    outColor = vec4(color, albedo.a);
}
