#version 120

// Finds edges in the luma of the finished frame and blurs along them.

#ifndef QUALITY
#define QUALITY 2
#endif

#if QUALITY >= 2
#define TAPS 3
const float WEIGHTS[TAPS] = float[TAPS](0.2, 0.12, 0.06);
#else
#define TAPS 1
const float WEIGHTS[TAPS] = float[TAPS](0.3);
#endif

#define LUMA(dx, dy) luma(texture2D(frame, uv + vec2(dx, dy) * texelSize).rgb)

uniform sampler2D frame;
uniform sampler2D depthBuffer;
uniform vec2 texelSize;
uniform float threshold = 0.08;
uniform float strength = 1.0;

varying vec2 uv;

const bool showEdges = false;

struct Edge {
    vec2 along;
    float contrast;
    float mean;
};

float luma(vec3 color)
{
    return dot(color, vec3(0.299, 0.587, 0.114));
}

float depthStep()
{
    float here = texture2D(depthBuffer, uv).r;
    return abs(texture2D(depthBuffer, uv + texelSize).r - here);
}

Edge findEdge()
{
    // One column of the matrix for each column of pixels.
    mat3 block = mat3(LUMA(-1, -1), LUMA(-1, 0), LUMA(-1, 1),
                      LUMA( 0, -1), LUMA( 0, 0), LUMA( 0, 1),
                      LUMA( 1, -1), LUMA( 1, 0), LUMA( 1, 1));
    const vec3 smoothing = vec3(1, 2, 1) / 4;
    const vec3 difference = vec3(-1, 0, 1);
    vec2 slope = vec2(dot(smoothing, block * difference), dot(difference, block * smoothing));

    Edge edge;
    edge.contrast = length(slope);
    edge.along = vec2(-slope.y, slope.x) / (edge.contrast + 0.02);
    edge.mean = dot(smoothing, block * smoothing);
    return edge;
}

void main()
{
    vec4 center = texture2D(frame, uv);
    Edge edge = findEdge();

    vec3 sum = vec3(0);
    float used = 0;
    for (int i = 0; i < TAPS; i++) {
        vec2 reach = edge.along * texelSize * (i + 0.75);
        sum += WEIGHTS[i] * (texture2D(frame, uv + reach).rgb + texture2D(frame, uv - reach).rgb);
        used += 2 * WEIGHTS[i];
    }
    vec3 blurred = sum + center.rgb * (1 - used);

    float amount = clamp((edge.contrast - threshold) * 8, 0.0, 1.0) * strength;
    vec3 color = mix(center.rgb, blurred, amount);
    if (showEdges)
        color = mix(vec3(edge.mean), vec3(1, 0, 0), amount);

    gl_FragColor = vec4(color, center.a);
}
