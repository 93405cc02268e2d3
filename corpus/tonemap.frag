#version 300 es
precision mediump float;
precision highp int;

#define CURVE_REINHARD 0
#define CURVE_EXPONENTIAL 1
#define CURVE_FILMIC 2

#ifndef DITHER
#define DITHER 1
#endif

uniform highp sampler2D uScene;
uniform sampler2D uBloom;
uniform sampler2D uLensDirt;
uniform int uCurve;
uniform uint uFrame;

layout(std140) uniform Grading {
    vec3 lift;
    float exposureStops;
    vec3 gain;
    float saturation;
    float bloomStrength;
    float vignette;
    float fringe;
};

in highp vec2 vUv;
layout(location = 0) out vec4 oColor;

const vec3 REC709 = vec3(0.2126, 0.7152, 0.0722);
const float WHITE = 8.0;

highp vec3 filmic(highp vec3 x) {
    const float toe = 0.12;
    highp vec3 shaped = x * x / (x + toe);
    return shaped / (shaped + 0.7);
}

vec3 compress(highp vec3 hdr) {
    switch (uCurve) {
        case CURVE_REINHARD:
            return hdr * (1.0 + hdr / (WHITE * WHITE)) / (1.0 + hdr);
        case CURVE_EXPONENTIAL:
            return 1.0 - exp2(-1.5 * hdr);
        case CURVE_FILMIC:
        default:
            return filmic(hdr) / filmic(vec3(WHITE));
    }
}

vec3 grade(vec3 color) {
    color = mix(vec3(dot(color, REC709)), color, saturation);
    return color * gain + lift * (1.0 - color);
}

vec3 encodeSrgb(vec3 linear) {
    vec3 curved = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

vec3 decodeSrgb(vec3 encoded) {
    vec3 curved = pow((encoded + 0.055) / 1.055, vec3(2.4));
    return mix(curved, encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

float noise(uvec2 pixel) {
    uint h = pixel.x * 0x9E3779B1u ^ (pixel.y + uFrame * 131u) * 0x7F4A7C15u;
    h = (h ^ h >> 16) * 0x9E3779B1u;
    return float(h >> 24) / 255.0;
}

void main() {
    highp vec2 fromCenter = vUv - 0.5;
    float radius2 = dot(fromCenter, fromCenter);

    // Red and blue part towards the corners, as through a cheap lens.
    highp vec2 shift = fromCenter * radius2 * fringe * 0.05;
    highp vec3 hdr = vec3(texture(uScene, vUv + shift).r,
                          texture(uScene, vUv).g,
                          texture(uScene, vUv - shift).b);

    vec3 dirt = texture(uLensDirt, vUv).rgb;
    hdr += texture(uBloom, vUv).rgb * bloomStrength;
    hdr *= exp2(exposureStops);
    hdr *= 1.0 - vignette * smoothstep(0.1, 0.6, radius2);

    vec3 color = compress(max(hdr, 0.0));
    color = encodeSrgb(clamp(grade(color), 0.0, 1.0));
#if DITHER
    color += (noise(uvec2(gl_FragCoord.xy)) - 0.5) / 255.0;
#endif
    oColor = vec4(color, 1.0);
}
