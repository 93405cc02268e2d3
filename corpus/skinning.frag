#version 300 es
precision mediump float;

#ifndef BANDS
#define BANDS 3
#endif
#ifndef SHOW_JOINTS
#define SHOW_JOINTS 0
#endif

uniform sampler2D uAlbedo;
uniform vec3 uLightDir; // view space, towards the light
uniform lowp vec3 uLightColor;
uniform lowp vec3 uShadeColor;
uniform lowp vec4 uRim;

in highp vec3 vViewPos;
in vec3 vNormal;
in vec2 vUv;
flat in highp uint vMainJoint;

out lowp vec4 oColor;

vec3 jointColor(highp uint joint) {
    return vec3(uvec3(joint, joint >> 2, joint >> 4) & 3u) / 3.0;
}

// Cel shading: a staircase whose steps are about a pixel wide.
float banded(float light) {
    float width = fwidth(light) + 0.01;
    float level = 0.0;
    for (int band = 1; band < BANDS; band++) {
        float edge = float(band) / float(BANDS);
        level += smoothstep(edge - width, edge + width, light);
    }
    return level / float(BANDS - 1);
}

void main() {
    lowp vec4 albedo = texture(uAlbedo, vUv);
    vec3 n = normalize(gl_FrontFacing ? vNormal : -vNormal);
    vec3 toEye = normalize(-vViewPos);
    vec3 toLight = normalize(uLightDir);
    vec3 debugColor = jointColor(vMainJoint);

    float lit = banded(dot(n, toLight) * 0.5 + 0.5);
    float glint = smoothstep(0.96, 0.98, dot(n, normalize(toLight + toEye)));
    float rim = smoothstep(0.6, 0.75, 1.0 - abs(dot(n, toEye)));

    vec3 color = albedo.rgb * mix(uShadeColor, uLightColor, lit);
    color += uLightColor * glint * 0.3;
    color += uRim.rgb * uRim.a * rim * lit;
#if SHOW_JOINTS
    color = debugColor;
#endif
    oColor = vec4(color, albedo.a);
}
