#version 330 core
// Copyright (c) the glslopt authors
// SPDX-License-Identifier: MIT

#ifndef SOFT_SHADOWS
#define SOFT_SHADOWS 1
#endif

#define MAX_STEPS 80
#define FAR 24.0

uniform vec2 resolution;
uniform float time;

out vec4 fragColor;

const int FLOOR = 0, STONE = 1, BRASS = 2, GLAZE = 3;
const vec3 SUN = normalize(vec3(-0.6, 0.65, 0.45));

struct Hit {
    float dist;
    int material;
};

Hit nearer(Hit a, Hit b) { return a.dist < b.dist ? a : b; }

mat2 rotation(float angle)
{
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

float ball(vec3 p, float radius) { return length(p) - radius; }

float hoop(vec3 p, float radius, float thickness)
{
    return length(vec2(length(p.xy) - radius, p.z)) - thickness;
}

float drum(vec3 p, float radius, float halfHeight, float bevel)
{
    vec2 edge = vec2(length(p.xz) - radius, abs(p.y) - halfHeight) + bevel;
    return length(max(edge, 0.0)) + min(max(edge.x, edge.y), 0.0) - bevel;
}

float slab(vec3 p, vec3 halfSize) { return length(max(abs(p) - halfSize, 0.0)); }

// A globe in two spinning hoops on a plinth, between four posts.
Hit scene(vec3 p)
{
    vec3 post = vec3(abs(p.x) - 1.7, p.y - 0.4, abs(p.z) - 1.7);
    float stone = min(drum(p, 1.1, 0.25, 0.06), drum(post, 0.18, 0.4, 0.04));

    vec3 q = p - vec3(0.0, 1.25, 0.0);
    float globe = ball(q, 0.48);
    q.xz = rotation(0.6 * time + 0.3) * q.xz;
    float brass = hoop(q, 0.95, 0.06);
    q.yz = rotation(0.9 * time + 1.1) * q.yz;
    brass = min(brass, hoop(q, 0.74, 0.05));

    Hit hit = nearer(Hit(p.y, FLOOR), Hit(stone, STONE));
    return nearer(hit, nearer(Hit(brass, BRASS), Hit(globe, GLAZE)));
}

Hit march(vec3 origin, vec3 dir, out int steps)
{
    Hit ray = Hit(0.0, FLOOR);
    for (steps = 0; steps < MAX_STEPS; steps++) {
        Hit hit = scene(origin + dir * ray.dist);
        ray = Hit(ray.dist + hit.dist, hit.material);
        if (hit.dist < 0.001 * ray.dist || ray.dist > FAR)
            break;
    }
    return ray;
}

vec3 normalAt(vec3 p)
{
    const float h = 0.004;
    vec3 ahead = vec3(scene(p + vec3(h, 0, 0)).dist, scene(p + vec3(0, h, 0)).dist,
                      scene(p + vec3(0, 0, h)).dist);
    return normalize(ahead - scene(p).dist);
}

// The narrowest cone towards the sun that nothing cuts into.
float sunlight(vec3 p, float spread)
{
    float cone = 1.0;
    float travelled = 0.05;
    for (int i = 0; i < 32 && travelled < 4.0; i++) {
        float clearance = scene(p + SUN * travelled).dist;
        cone = min(cone, clearance / (spread * travelled));
        travelled += max(clearance, 0.04);
    }
#if SOFT_SHADOWS
    return smoothstep(0.0, 1.0, cone);
#else
    return step(0.05, cone);
#endif
}

vec3 albedo(int material, vec3 p)
{
    switch (material) {
    case STONE: return vec3(0.55, 0.52, 0.48);
    case BRASS: return vec3(0.8, 0.5, 0.12);
    case GLAZE: return vec3(0.04, 0.22, 0.5);
    default: return vec3(0.34, 0.27, 0.2) + 0.04 * cos(6.0 * length(p.xz));
    }
}

void main()
{
    vec2 screen = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    vec3 eye = vec3(0.0, 2.3, 5.2);
    vec3 dir = normalize(vec3(screen, -1.3));
    dir.yz = rotation(-0.27) * dir.yz;
    eye.xz = rotation(0.1 * time + 0.35) * eye.xz;
    dir.xz = rotation(0.1 * time + 0.35) * dir.xz;

    int steps;
    Hit hit = march(eye, dir, steps);
    float cost = float(steps) / float(MAX_STEPS);

    vec3 sky = mix(vec3(0.75, 0.78, 0.82), vec3(0.2, 0.4, 0.8), clamp(3.0 * dir.y, 0.0, 1.0));
    vec3 color = sky;
    if (hit.dist < FAR) {
        vec3 p = eye + dir * hit.dist;
        vec3 n = normalAt(p);
        float direct = max(dot(n, SUN), 0.0) * sunlight(p + 0.01 * n, 0.1);
        float open = clamp(0.5 + 0.5 * scene(p + 0.25 * n).dist / 0.25, 0.0, 1.0);
        float gloss = hit.material >= BRASS ? 1.0 : 0.05;
        float highlight = pow(max(dot(n, normalize(SUN - dir)), 0.0), 48.0);

        vec3 light = vec3(1.3, 1.15, 0.95) * direct + vec3(0.2, 0.26, 0.36) * open;
        color = albedo(hit.material, p) * light + gloss * highlight * direct;
        color = mix(color, sky, smoothstep(6.0, FAR, hit.dist));
    }
    fragColor = vec4(pow(clamp(color, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0);
}
