#version 450

// Depth-aware 5x5 blur. Each group caches its tile and a border in shared memory.

#ifndef DEPTH_AWARE
#define DEPTH_AWARE 1
#endif

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba16f) uniform restrict readonly image2D noisyImage;
layout(binding = 1, r32f) uniform restrict readonly image2D depthImage;
layout(binding = 2, rgba16f) uniform restrict writeonly image2D smoothImage;

layout(location = 0) uniform float depthSharpness;
layout(location = 1) uniform float historyBlend;

const int RADIUS = 2;
const int TILE = int(gl_WorkGroupSize.x);
const int SPAN = TILE + 2 * RADIUS;
const float BINOMIAL[] = { 6.0 / 16.0, 4.0 / 16.0, 1.0 / 16.0 };

struct Texel {
    vec4 color;
    float depth;
};

shared Texel cache[SPAN][SPAN];

void fillCache(ivec2 corner, ivec2 size)
{
    for (int i = int(gl_LocalInvocationIndex); i < SPAN * SPAN; i += TILE * TILE) {
        ivec2 cell = ivec2(i % SPAN, i / SPAN);
        ivec2 pixel = clamp(corner + cell, ivec2(0), size - 1);
        cache[cell.y][cell.x] = Texel(imageLoad(noisyImage, pixel), imageLoad(depthImage, pixel).x);
    }
}

float similarity(const in Texel center, const in Texel other)
{
#if DEPTH_AWARE
    float gap = (other.depth - center.depth) * depthSharpness;
    return 1.0 / fma(gap, gap, 1.0);
#else
    return 1.0;
#endif
}

void main()
{
    const ivec2 size = imageSize(noisyImage);
    const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    const ivec2 cell = ivec2(gl_LocalInvocationID.xy) + RADIUS;

    fillCache(ivec2(gl_WorkGroupID.xy) * TILE - RADIUS, size);
    barrier();

    if (any(greaterThanEqual(pixel, min(size, imageSize(smoothImage)))))
        return;

    Texel center = cache[cell.y][cell.x];
    vec4 sum = vec4(0);
    vec4 sumOfSquares = vec4(0);
    float total = 0;

    for (int dy = -RADIUS; dy <= RADIUS; dy++)
    for (int dx = -RADIUS; dx <= RADIUS; dx++) {
        Texel other = cache[cell.y + dy][cell.x + dx];
        float weight = BINOMIAL[abs(dx)] * BINOMIAL[abs(dy)] * similarity(center, other);
        sum += other.color * weight;
        sumOfSquares += other.color * other.color * weight;
        total += weight;
    }

    vec4 mean = sum / total;
    vec4 variance = sumOfSquares / total - mean * mean;
    imageStore(smoothImage, pixel, mean);
}
