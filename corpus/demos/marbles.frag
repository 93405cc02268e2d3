#version 430
// A path tracer for a table of marbles, with depth of field. The scene is a list of macro calls.
layout(location = 0) uniform vec2 resolution;
layout(location = 1) uniform float time;
out vec4 fragColor;

#define SAMPLES 4
#define BOUNCES 5
#define EPSILON 1e-3
#define NOTHING 1e9
#define TAU 6.2831853

#define MATTE 0
#define METAL 1
#define GLASS 2
#define LAMP 3

#define sq(x) ((x) * (x))
#define rand2 vec2(rand(), rand())
#define polar(radius, angle) ((radius) * vec2(cos(angle), sin(angle)))
#define SPHERE(x, y, z, r, kind, tint) sphere(ro, rd, vec3(x, y, z), r, Material(tint, kind), hit);
#define SLAB(x, y, z, w, h, d, kind, tint) \
    slab(ro - vec3(x, y, z), rd, vec3(w, h, d), Material(tint, kind), hit);
#define HOP(phase) (0.3 + abs(sin(time * 2.0 + phase)) * 0.6)

struct Material {
    vec3 tint;
    int kind;
};

struct Hit {
    float distance;
    vec3 normal;
    Material material;
};

const vec3 WHITE = vec3(0.9);
const vec3 RED = vec3(0.85, 0.12, 0.1);
const vec3 GOLD = vec3(1.0, 0.76, 0.33);
const vec3 TEAL = vec3(0.55, 0.95, 0.9);
const float REFRACTIVE_INDEX = 1.5;

uint state;

float rand() {
    state ^= state << 13u;
    state ^= state >> 17u;
    state ^= state << 5u;
    return float(state >> 8u) / 16777216.0;
}

vec3 onSphere() {
    float z = rand() * 2.0 - 1.0;
    float angle = rand() * TAU;
    return vec3(polar(sqrt(1.0 - sq(z)), angle), z);
}

void sphere(vec3 ro, vec3 rd, vec3 centre, float radius, Material material, inout Hit hit) {
    vec3 offset = ro - centre;
    float b = dot(offset, rd);
    float discriminant = sq(b) - dot(offset, offset) + sq(radius);
    if (discriminant < 0.0) {
        return;
    }
    float root = sqrt(discriminant);
    float t = -b - root;
    if (t < EPSILON) {
        t = root - b;
    }
    if (t > EPSILON && t < hit.distance) {
        hit.distance = t;
        hit.normal = (offset + rd * t) / radius;
        hit.material = material;
    }
}

void slab(vec3 ro, vec3 rd, vec3 size, Material material, inout Hit hit) {
    vec3 centre = -ro / rd;
    vec3 reach = size / abs(rd);
    vec3 enter = centre - reach;
    vec3 leave = centre + reach;
    float near = max(max(enter.x, enter.y), enter.z);
    float far = min(min(leave.x, leave.y), leave.z);
    if (near > far) return;
    if (near < EPSILON) return;
    if (near > hit.distance) return;
    hit = Hit(near, -sign(rd) * step(vec3(near), enter), material);
}

Hit trace(vec3 ro, vec3 rd) {
    Hit hit = Hit(NOTHING, vec3(0.0), Material(vec3(0.0), LAMP));
    SLAB(0.0, -0.1, 0.0, 4.0, 0.1, 3.0, MATTE, WHITE)
    SLAB(0.0, 1.0, 2.2, 2.5, 1.0, 0.05, METAL, WHITE)
    SLAB(-2.4, 0.25, 0.4, 0.25, 0.25, 0.8, MATTE, RED)
    SLAB(0.0, 4.0, -0.5, 1.5, 0.02, 0.8, LAMP, vec3(9.0, 8.0, 7.0))
    SPHERE(0.0, 0.7, 0.3, 0.7, GLASS, TEAL)
    SPHERE(1.5, 0.5, 0.9, 0.5, METAL, GOLD)
    SPHERE(-1.3, 0.4, -0.5, 0.4, GLASS, WHITE)
    SPHERE(-0.6, HOP(0.0), -1.4, 0.3, MATTE, RED)
    SPHERE(0.3, HOP(0.8), -1.4, 0.3, METAL, WHITE)
    SPHERE(1.2, HOP(1.6), -1.4, 0.3, LAMP, vec3(0.6, 1.5, 4.0))
    return hit;
}

float schlick(float cosine) {
    float head = sq((1.0 - REFRACTIVE_INDEX) / (1.0 + REFRACTIVE_INDEX));
    return head + (1.0 - head) * pow(1.0 - min(cosine, 1.0), 5.0);
}

vec3 backdrop(vec3 rd) {
    return mix(vec3(0.02, 0.02, 0.03), vec3(0.2, 0.26, 0.4), smoothstep(-0.2, 0.9, rd.y));
}

vec3 radiance(vec3 ro, vec3 rd) {
    vec3 throughput = vec3(1.0);
    int bounce = 0;
    while (bounce < BOUNCES) {
        Hit hit = trace(ro, rd);
        if (hit.distance == NOTHING) {
            return throughput * backdrop(rd);
        }
        ro = ro + rd * hit.distance;
        bool isInside = dot(rd, hit.normal) > 0.0;
        vec3 n = isInside ? -hit.normal : hit.normal;
        float cosine = -dot(rd, n);
        vec3 scatter = onSphere();
        switch (hit.material.kind) {
        case MATTE:
            if (ro.y < EPSILON && fract((floor(ro.x * 2.0) + floor(ro.z * 2.0)) * 0.5) > 0.25) {
                throughput = throughput * 0.3;
            }
            rd = normalize(n + scatter * 0.999);
            break;
        case METAL:
            rd = normalize(reflect(rd, n) + 0.06 * scatter);
            break;
        case GLASS: {
            vec3 bent = refract(rd, n, isInside ? REFRACTIVE_INDEX : 1.0 / REFRACTIVE_INDEX);
            float chance = rand();
            if (dot(bent, bent) < 0.5 || chance < schlick(cosine)) {
                rd = reflect(rd, n);
            } else {
                rd = bent;
            }
            break;
        }
        default:
            return throughput * hit.material.tint;
        }
        throughput = throughput * hit.material.tint;
        bounce = bounce + 1;
    }
    return vec3(0.0);
}

void main() {
    uvec2 pixel = uvec2(abs(gl_FragCoord.xy));
    state = (pixel.x * 1973u + pixel.y * 9277u + uint(abs(time) * 60.0) * 26699u) | 1u;
    state *= 2654435769u;

    float orbit = 0.5 * sin(time * 0.25) - TAU / 4.0;
    vec3 eye = vec3(polar(5.5, orbit), 2.0).xzy;
    vec3 focus = vec3(0.0, 0.6, 0.0);
    vec3 w = normalize(focus - eye);
    vec3 u = normalize(cross(vec3(0.0, 1.0, 0.0), w));
    vec3 v = cross(w, u);

    vec3 sum = vec3(0.0);
    for (int i = 0; i < SAMPLES; i += 1) {
        vec2 uv = (gl_FragCoord.xy + rand2 - 0.5 * resolution) / resolution.y;
        float angle = rand() * TAU;
        vec2 lens = polar(0.06 * sqrt(rand()), angle);
        vec3 target = eye + (w + (u * uv.x + v * uv.y) * 0.7) * distance(eye, focus);
        vec3 ro = eye + u * lens.x + v * lens.y;
        sum += radiance(ro, normalize(target - ro));
    }
    vec3 color = 1.0 - exp(-1.6 * sum / float(SAMPLES));
    fragColor = vec4(pow(max(color, 0.0), vec3(0.4545)), 1.0);
}
