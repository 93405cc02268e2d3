#version 300 es

#ifndef NUM_WAVES
#define NUM_WAVES 4
#endif

struct Wave {
    vec2 direction;
    float wavelength;
    float steepness;
};

const float PI = 3.14159265;
const float GRAVITY = 9.81;

// Longest first, so that a lower NUM_WAVES drops the ripples.
const Wave WAVES[4] = Wave[4](
    Wave(vec2(1.0, 0.2), 31.0, 0.22),
    Wave(vec2(0.6, -0.7), 17.0, 0.18),
    Wave(vec2(-0.3, 1.0), 7.5, 0.14),
    Wave(vec2(0.9, 0.8), 3.2, 0.09));

in vec2 aGrid;

uniform mat4 uViewProjection;
uniform vec3 uOrigin;
uniform float uSwell;
uniform float uTime;

out vec3 vWorld;
out vec3 vNormal;
out vec4 vClip;
out float vCrest;
out vec2 vFlow;

// Adds one Gerstner wave to the point and to its two partial derivatives.
void addWave(Wave wave, vec2 rest, inout vec3 point, inout vec3 alongX, inout vec3 alongZ) {
    vec2 d = normalize(wave.direction);
    float k = 2.0 * PI / wave.wavelength;
    float phase = k * dot(d, rest) - sqrt(GRAVITY * k) * uTime;
    float steepness = wave.steepness * uSwell;

    point += steepness / k * vec3(d.x * cos(phase), sin(phase), d.y * cos(phase));

    vec3 slope = steepness * vec3(-d.x * sin(phase), cos(phase), -d.y * sin(phase));
    alongX += slope * d.x;
    alongZ += slope * d.y;
}

void main() {
    vec3 rest = uOrigin + vec3(aGrid.x, 0.0, aGrid.y);
    vec3 point = rest;
    vec3 alongX = vec3(1.0, 0.0, 0.0);
    vec3 alongZ = vec3(0.0, 0.0, 1.0);

    for (int i = 0; i < NUM_WAVES; i++) {
        addWave(WAVES[i], rest.xz, point, alongX, alongZ);
    }

    vWorld = point;
    vNormal = normalize(cross(alongZ, alongX));
    // The surface bunches up at a crest, so its area shrinks there.
    vCrest = 1.0 - determinant(mat2(alongX.xz, alongZ.xz));
    vFlow = point.xz - rest.xz;
    vClip = uViewProjection * vec4(point, 1.0);
    gl_Position = vClip;
}
