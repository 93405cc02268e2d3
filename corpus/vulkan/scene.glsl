// What the stages of the path tracer agree on.
#extension GL_EXT_ray_tracing : require

#define SURFACE_RAY 0
#define SHADOW_RAY 1
#define PATTERN_DATA 0

const float PI = 3.14159265;
const float FAR = 1000.0;

struct Bounce {
    vec3 radiance;
    vec3 weight;
    vec3 origin;
    vec3 direction;
    uint seed;
    bool ended;
};

struct Pattern {
    vec2 uv;
    vec3 color;
};

struct Sphere {
    vec3 centre;
    float radius;
};

float random(inout uint seed) {
    seed = seed * 747796405u + 2891336453u;
    uint word = ((seed >> ((seed >> 28u) + 4u)) ^ seed) * 277803737u;
    return float((word >> 22u) ^ word) / 4294967296.0;
}

vec3 cosineDirection(vec3 normal, inout uint seed) {
    float angle = 2.0 * PI * random(seed);
    float height = 2.0 * random(seed) - 1.0;
    float radius = sqrt(1.0 - height * height);
    return normalize(normal + vec3(radius * cos(angle), radius * sin(angle), height));
}
