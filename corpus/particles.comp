#version 430

#ifndef GROUND_COLLISION
#define GROUND_COLLISION 1
#endif

#define GROUP_SIZE 64
#define NUM_ATTRACTORS 3

layout(local_size_x = GROUP_SIZE) in;

struct Particle {
    vec3 position;
    float life; // seconds left
    vec3 velocity;
    uint color;
};

layout(std430, binding = 0) restrict buffer Particles {
    Particle particles[];
};

// Indices of the particles to draw this frame, in no particular order.
layout(std430, binding = 1) restrict buffer DrawList {
    uint drawCount;
    uint drawIndices[];
};

layout(std430, binding = 2) restrict buffer Counters {
    uint spawnRequests;
    uint bounces;
};

layout(std140, binding = 0) uniform Simulation {
    vec4 attractors[NUM_ATTRACTORS]; // position, strength
    vec3 emitter;
    float deltaTime;
    vec3 wind;
    float drag;
    uint frame;
    uint spawnGroups;
};

const vec3 GRAVITY = vec3(0.0, -9.81, 0.0);
const float TAU = 2.0 * 3.14159265;
const float LIFETIME = 4.0;
const float RESTITUTION = 0.45;

float random(inout uint state)
{
    state = state * 1664525u + 1013904223u;
    uint bits = (state ^ (state >> 15)) * 0x9E3779B1u;
    return float(bits >> 8) / 16777216.0;
}

vec3 randomInCone(inout uint state, float minCosine)
{
    float y = mix(minCosine, 1.0, random(state));
    float angle = TAU * random(state);
    float radius = sqrt(max(1.0 - y * y, 0.0));
    return vec3(radius * cos(angle), y, radius * sin(angle));
}

Particle spawn(uint index)
{
    uint state = index * 7919u + frame * 104729u;
    vec3 direction = randomInCone(state, 0.85);
    float speed = 5.0 + 3.0 * random(state);
    float life = LIFETIME * (0.5 + 0.5 * random(state));
    return Particle(emitter, life, direction * speed, 0xFFFFFFFFu);
}

vec3 acceleration(Particle p)
{
    vec3 total = GRAVITY + (wind - p.velocity) * drag;
    for (int i = 0; i < attractors.length(); i++) {
        vec3 offset = attractors[i].xyz - p.position;
        float inverseDistance = inversesqrt(dot(offset, offset) + 0.25);
        total += offset * attractors[i].w * inverseDistance * inverseDistance * inverseDistance;
    }
    return total;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= uint(particles.length()))
        return;

    Particle p = particles[index];
    if (p.life <= 0.0) {
        atomicAdd(spawnRequests, 1u);
        if (gl_WorkGroupID.x >= spawnGroups)
            return;
        p = spawn(index);
    }

    vec3 previous = p.position;
    p.velocity += acceleration(p) * deltaTime;
    p.position += p.velocity * deltaTime;
    p.life -= deltaTime;
    float travelled = distance(previous, p.position);

#if GROUND_COLLISION
    if (p.position.y < 0.0 && p.velocity.y < 0.0) {
        p.position.y = -p.position.y;
        p.velocity *= vec3(0.8, -RESTITUTION, 0.8);
        atomicAdd(bounces, 1u);
    }
#endif

    float heat = clamp(p.life / LIFETIME, 0.0, 1.0);
    p.color = packUnorm4x8(vec4(1.0, heat, heat * heat * heat, smoothstep(0.0, 0.2, heat)));
    particles[index] = p;

    if (p.life > 0.0) {
        uint slot = atomicAdd(drawCount, 1u);
        if (slot < uint(drawIndices.length()))
            drawIndices[slot] = index;
    }
}
