#version 100
// An old-school effects reel for WebGL 1: five scenes on a timeline, and a line font on top.
precision mediump float;
uniform vec2 resolution;
uniform float time;

#define PI 3.1415926
#define SCENE_LENGTH 8.0
#define PIXEL (2.0 / resolution.y)
#define R(p, a) p = cos(a) * p + sin(a) * vec2(p.y, -p.x)
#define FALL(low, high, x) (1.0 - smoothstep(low, high, x))
#define SS(edge, d) FALL(edge - abs(PIXEL), edge + abs(PIXEL), d)
#define PAL(t, phase) (0.5 + 0.5 * cos(2.0 * PI * (t + phase * vec3(0.0, 1.0, 2.0))))
#define OSC(low, high, speed) mix(low, high, 0.5 + 0.5 * sin(time * speed))
#define SCENE(number, effect) if (scene == number) color = effect(uv);

// Letters are strokes on a grid of 2 by 4.
#define LINE(x0, y0, x1, y1) d = min(d, stroke(p, vec2(x0, y0), vec2(x1, y1)));
#define LEFT LINE(0, 0, 0, 4)
#define RIGHT LINE(2, 0, 2, 4)
#define TOP LINE(0, 4, 2, 4)
#define MIDDLE LINE(0, 2, 2, 2)
#define BOTTOM LINE(0, 0, 2, 0)
#define NEXT p.x -= 3.0;
#define _E LEFT TOP MIDDLE BOTTOM NEXT
#define _H LEFT RIGHT MIDDLE NEXT
#define _L LEFT BOTTOM NEXT
#define _O LEFT RIGHT TOP BOTTOM NEXT
#define _N LEFT RIGHT LINE(0, 4, 2, 0) NEXT
#define _C LEFT TOP BOTTOM NEXT
#define _S TOP MIDDLE BOTTOM LINE(0, 2, 0, 4) LINE(2, 0, 2, 2) NEXT

float stroke(vec2 p, vec2 from, vec2 to) {
    vec2 offset = p - from;
    vec2 span = to - from;
    float nearest = clamp(dot(offset, span) / dot(span, span), 0.0, 1.0);
    return length(offset - span * nearest);
}

float greeting(vec2 p) {
    float d = 99.0;
    _H _E _L _L _O NEXT _S _C _E _N _E
    return d;
}

float random(vec2 seed) {
    return fract(sin(seed.x * 7.13 + seed.y * 31.7) * 157.31);
}

vec3 plasma(vec2 uv) {
    float value = sin(uv.x * 5.0 + time);
    R(uv, time * 0.2);
    value += sin(uv.y * 4.0 - time * 1.3);
    uv += vec2(OSC(-1.0, 1.0, 0.7), OSC(-0.6, 0.6, 0.9));
    value += sin(length(uv) * 9.0 - time * 2.0);
    return PAL(value * 0.2, OSC(0.1, 0.33, 0.3));
}

vec3 tunnel(vec2 uv) {
    uv += vec2(OSC(-0.3, 0.3, 0.8), OSC(-0.2, 0.2, 1.1));
    float radius = length(uv) + 0.001;
    float depth = 0.6 / radius + time * 1.5;
    float around = atan(uv.y, uv.x) / PI * 4.0 + sin(depth * 0.5);
    vec2 brick = vec2(around + 0.5 * floor(depth * 2.0), depth * 2.0);
    vec2 inside = abs(fract(brick) - 0.5);
    float mortar = FALL(0.4, 0.48, max(inside.x, inside.y));
    vec3 color = PAL(random(floor(brick)) * 0.2 + depth * 0.03, 0.15);
    return color * mortar * min(radius * 1.6, 1.0);
}

vec3 twister(vec2 uv) {
    vec3 color = vec3(0.05, 0.02, 0.1) * (1.5 + uv.y);
    for (int bar = 0; bar < 7; bar++) {
        float centre = 0.7 * sin(time * 1.4 + float(bar) * 0.35);
        float across = (uv.y - centre) / 0.07;
        if (abs(across) < 1.0) {
            color = PAL(float(bar) / 7.0, 0.33) * sqrt(1.0 - across * across);
        }
    }
    float angle = time + uv.y * OSC(-2.5, 2.5, 0.6);
    uv.x += 0.25 * sin(uv.y * 2.0 + time);
    for (int face = 0; face < 4; face++) {
        float left = 0.35 * sin(angle + float(face) * PI / 2.0);
        float right = 0.35 * sin(angle + float(face + 1) * PI / 2.0);
        if (uv.x > left) {
            if (uv.x < right) {
                float across = (uv.x - left) / (right - left);
                float check = mod(floor(across * 4.0) + floor(uv.y * 8.0), 2.0);
                color = PAL(float(face) * 0.25, 0.2) * (right - left) * (1.4 + 0.6 * check);
            }
        }
    }
    return color;
}

vec3 starfield(vec2 uv) {
    vec3 color = vec3(0.0);
    R(uv, time * 0.1);
    for (float layer = 0.0; layer < 1.0; layer += 0.125) {
        float nearness = fract(layer + time * 0.15);
        vec2 grid = uv * mix(14.0, 0.6, nearness) + layer * 53.0;
        vec2 id = floor(grid);
        vec2 star = fract(grid) - 0.5 - 0.6 * (vec2(random(id), random(id + 9.0)) - 0.5);
        float shine = 0.012 / (length(star) + 0.004) * FALL(0.05, 0.2, length(star));
        color += shine * nearness * FALL(0.9, 1.0, nearness) * (0.6 + PAL(random(id), 0.1));
        R(uv, 0.9);
    }
    return color;
}

vec3 julia(vec2 z) {
    vec2 c = vec2(OSC(-0.8, -0.72, 0.4), OSC(0.1, 0.22, 0.55));
    R(z, time * 0.15);
    z *= OSC(0.7, 1.3, 0.35);
    float trap = 9.0;
    float count = 0.0;
    for (int i = 0; i < 48; i++) {
        if (dot(z, z) > 16.0) continue;
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        trap = min(trap, abs(length(z) - 0.5));
        count += 1.0;
    }
    return PAL(count / 48.0 + 0.5, 0.1) * (0.4 + exp(-14.0 * trap));
}

void main() {
    vec2 uv = (gl_FragCoord.xy * 2.0 - resolution) / resolution.y;
    float progress = fract(time / SCENE_LENGTH);
    int scene = int(mod(time / SCENE_LENGTH, 5.0));
    vec3 color = vec3(0.0);
    SCENE(0, plasma)
    SCENE(1, tunnel)
    SCENE(2, twister)
    SCENE(3, starfield)
    SCENE(4, julia)
    color *= smoothstep(0.0, 0.05, progress) * FALL(0.95, 1.0, progress);

    vec2 text = uv * 14.0;
    text.x = mod(text.x + time * 8.0, 60.0) - 10.0;
    text.y += 9.0 + 2.0 * sin(uv.x * 2.5 + time * 3.0);
    float ink = greeting(text) / 14.0;
    color *= 1.0 - 0.8 * SS(0.045, ink);
    color = mix(color, PAL(text.y * 0.08 + time * 0.3, 0.12) + 0.3, SS(0.024, ink));

    color *= 0.88 + 0.12 * sin(gl_FragCoord.y * PI * 0.5);
    gl_FragColor = vec4(color, 1.0);
}
