#version 460
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = SURFACE_RAY) rayPayloadInEXT Bounce bounce;

vec3 sky(vec3 direction) {
    const vec3 horizon = vec3(0.9, 0.85, 0.8), zenith = vec3(0.3, 0.5, 0.9);
    return mix(horizon, zenith, clamp(direction.y, 0.0, 1.0));
}

void main() {
    bounce.radiance = sky(gl_WorldRayDirectionEXT);
    bounce.weight = vec3(0.0);
    bounce.ended = true;
}
