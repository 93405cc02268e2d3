#version 130

// One direction of a separable Gaussian. The first pass also picks out the highlights.

#ifndef RADIUS
#define RADIUS 4
#endif
#ifndef FIRST_PASS
#define FIRST_PASS 1
#endif

uniform sampler2D source;
uniform bool horizontal;
uniform float threshold;
uniform float knee;
uniform float spread;
uniform vec3 tint;

in vec2 texCoord;
out vec4 result;

const float SIGMA = float(RADIUS) / 2.0;
const float MAX_BRIGHTNESS = 64.0;

float maxComponent(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

float gaussian(float x)
{
    return exp(-(x * x) / (2.0 * SIGMA * SIGMA));
}

vec3 highlights(vec3 color)
{
    color = min(color, vec3(MAX_BRIGHTNESS));
    float width = max(knee, 0.01);
    return color * smoothstep(threshold - width, threshold + width, maxComponent(color));
}

vec3 fetch(vec2 coord)
{
    vec3 color = textureLod(source, coord, 0.0).rgb;
#if FIRST_PASS
    color = highlights(color);
#endif
    return color;
}

void main()
{
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec2 stride = (horizontal ? vec2(texel.x, 0.0) : vec2(0.0, texel.y)) * (1.0 + spread);

    vec3 sum = vec3(0.0);
    float totalWeight = 0.0;
    float peak = 0.0;
    for (int i = -RADIUS; i <= RADIUS; ++i) {
        float weight = gaussian(float(i));
        vec3 tap = fetch(texCoord + stride * float(i));
        sum += tap * weight;
        totalWeight += weight;
        peak = max(peak, maxComponent(tap));
    }

    result = vec4(sum / totalWeight, 1.0);
}
