#version 310 es

// Reduces each tile of the frame to its mean and peak luminance, for auto-exposure.

#ifndef CENTER_WEIGHTED
#define CENTER_WEIGHTED 1
#endif

#define TILE 8
#define THREADS uint(TILE * TILE)
#define BINS 16u

precision highp float;
precision highp image2D;

layout(local_size_x = TILE, local_size_y = TILE) in;

layout(rgba16f, binding = 0) readonly uniform image2D frame;
layout(rgba32f, binding = 1) writeonly uniform image2D tiles;

layout(std430, binding = 0) buffer Histogram {
    uint counts[BINS];
} histogram;

uniform float adaptationRate;

const float MIN_STOPS = -8.0;
const float MAX_STOPS = 8.0;

shared vec3 partial[THREADS]; // weighted stops, weight, peak
shared uint localCounts[BINS];

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float meteringWeight(ivec2 pixel, ivec2 size) {
#if CENTER_WEIGHTED
    vec2 offset = (vec2(pixel) + 0.5) / vec2(size) - 0.5;
    return 1.0 - 1.5 * dot(offset, offset);
#else
    return 1.0;
#endif
}

uint binOf(float stops) {
    float position = (stops - MIN_STOPS) / (MAX_STOPS - MIN_STOPS);
    return min(uint(position * float(BINS)), BINS - 1u);
}

vec3 merge(vec3 a, vec3 b) {
    return vec3(a.xy + b.xy, max(a.z, b.z));
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(frame);

    if (thread < BINS) {
        localCounts[thread] = 0u;
    }
    partial[thread] = vec3(0.0);
    memoryBarrierShared();
    barrier();

    if (all(lessThan(pixel, size))) {
        float value = luminance(imageLoad(frame, pixel).rgb);
        float stops = clamp(log2(max(value, 1e-4)), MIN_STOPS, MAX_STOPS);
        float weight = meteringWeight(pixel, size);
        partial[thread] = vec3(stops * weight, weight, value);
        atomicAdd(localCounts[binOf(stops)], 1u);
    }
    memoryBarrierShared();
    barrier();

    for (uint stride = THREADS / 2u; stride > 0u; stride >>= 1) {
        if (thread < stride) {
            partial[thread] = merge(partial[thread], partial[thread + stride]);
        }
        memoryBarrierShared();
        barrier();
    }

    if (thread < BINS && localCounts[thread] != 0u) {
        atomicAdd(histogram.counts[thread], localCounts[thread]);
    }
    if (thread == 0u && all(lessThan(ivec2(gl_WorkGroupID.xy), imageSize(tiles)))) {
        vec3 total = partial[0];
        float mean = exp2(total.x / max(total.y, 1e-4));
        imageStore(tiles, ivec2(gl_WorkGroupID.xy), vec4(mean, total.z, total.y, 1.0));
    }
}
