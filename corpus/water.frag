#version 300 es
precision highp float;

#ifndef FOAM
#define FOAM 1
#endif
#ifndef REFRACTION
#define REFRACTION 1
#endif

uniform mediump sampler2D uRipples;
uniform lowp sampler2D uFoam;
uniform lowp sampler2D uCaustics;
uniform mediump sampler2D uSceneColor;
uniform highp sampler2D uSceneDepth;
uniform mediump samplerCube uSky;

uniform vec3 uEye;
uniform vec3 uSunDirection;
uniform mediump vec3 uSunColor;
uniform mediump vec3 uDeepColor;
uniform float uTime;

in vec3 vWorld;
in vec3 vNormal;
in vec4 vClip;
in float vCrest;

out mediump vec4 oColor;

const float NEAR = 0.5;
const float FAR = 400.0;
const float IOR = 1.333;
const float F0 = ((IOR - 1.0) * (IOR - 1.0)) / ((IOR + 1.0) * (IOR + 1.0));
const vec3 ABSORPTION = vec3(0.42, 0.09, 0.05); // per metre

float eyeDepth(float depth) {
    return NEAR * FAR / (FAR - depth * (FAR - NEAR));
}

mediump vec2 ripple(float scale, vec2 drift) {
    return texture(uRipples, vWorld.xz * scale + drift * uTime).xy * 2.0 - 1.0;
}

mediump vec3 caustics(vec2 position) {
    return min(texture(uCaustics, position * 0.2 + uTime * 0.02).rgb,
               texture(uCaustics, position * 0.17 - uTime * 0.03).rgb);
}

void main() {
    mediump vec2 tilt = 0.2 * ripple(0.08, vec2(0.02, 0.01)) + 0.1 * ripple(0.27, vec2(-0.03, 0.04));
    vec3 n = normalize(vNormal + vec3(tilt.x, 0.0, tilt.y));
    vec3 toEye = normalize(uEye - vWorld);

    vec2 screen = vClip.xy / max(vClip.w, NEAR) * 0.5 + 0.5;
    float depth = max(eyeDepth(texture(uSceneDepth, screen).r) - vClip.w, 0.0);

#if REFRACTION
    // Less distortion in the shallows keeps the shoreline in place.
    screen += n.xz * 0.04 * min(depth, 1.0);
#endif
    mediump vec3 bed = texture(uSceneColor, screen).rgb;
    mediump vec3 below = mix(uDeepColor, bed, exp(-ABSORPTION * depth));

    vec3 mirrored = reflect(-toEye, n);
    mirrored.y = abs(mirrored.y);
    float sparkle = pow(max(dot(mirrored, normalize(uSunDirection)), 0.0), 96.0);
    mediump vec3 above = texture(uSky, mirrored).rgb + uSunColor * sparkle * 4.0;

    float grazing = 1.0 - clamp(dot(n, toEye), 0.0, 1.0);
    mediump vec3 color = mix(below, above, F0 + (1.0 - F0) * pow(grazing, 5.0));

#if FOAM
    float churn = max(smoothstep(0.25, 0.6, vCrest), 1.0 - smoothstep(0.0, 0.8, depth));
    color = mix(color, vec3(0.95), churn * texture(uFoam, vWorld.xz * 0.3).r);
#endif

    oColor = vec4(color, 1.0);
}
