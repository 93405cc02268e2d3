#version 330
// A flight down the nave of a ruined cathedral, as a 4k intro would write it: one pass, no
// textures, and macros for everything that is typed more than twice.
uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

#define PI 3.14159265
#define TAU (2.0 * PI)
#define STEPS 90
#define FAR 60.0
#define BAY 6.0
#define BPM 124.0
#define BEAT (time * BPM / 60.0)

#define sat(x) clamp(x, 0.0, 1.0)
#define rot(a) mat2(cos(a), sin(a), -sin(a), cos(a))
#define repeat(p, size) (mod((p) + 0.5 * (size), size) - 0.5 * (size))
#define cell(p, size) floor((p) / (size) + 0.5)
#define vmax(v) max(max((v).x, (v).y), (v).z)
#define S(a, b, x) smoothstep(a, b, x)
#define ADD(distance, kind) { float d_ = distance; if (d_ < best) { best = d_; material = kind; } }
#define CUT(distance) best = max(best, -(distance))

#define STONE 0
#define FLOOR 1
#define BRASS 2
#define GLASS 3
#define FLAME 4

int material;
float glow = 0.0;

float hash(float n) {
    return fract(sin(n * 12.345) * 4321.987);
}

float hash(vec3 p) {
    p = fract(p * vec3(0.1731, 0.2347, 0.3119));
    p += dot(p, p.zxy + 17.7);
    return fract((p.x + p.z) * p.y);
}

float noise(vec3 p) {
    vec3 i = floor(p);
    vec3 f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
#define CORNER(x, y, z) hash(i + vec3(x, y, z))
    float near = mix(mix(CORNER(0, 0, 0), CORNER(1, 0, 0), f.x),
                     mix(CORNER(0, 1, 0), CORNER(1, 1, 0), f.x), f.y);
    float far = mix(mix(CORNER(0, 0, 1), CORNER(1, 0, 1), f.x),
                    mix(CORNER(0, 1, 1), CORNER(1, 1, 1), f.x), f.y);
    return mix(near, far, f.z);
}

float fbm(vec3 p) {
    float sum = 0.0;
    float weight = 0.5;
    for (int octave = 0; octave < 4; ++octave) {
        sum += weight * noise(p);
        p.xz *= rot(0.7);
        p *= 2.03;
        weight *= 0.5;
    }
    return sum;
}

float box(vec3 p, vec3 size) {
    vec3 q = abs(p) - size;
    return length(max(q, 0.0)) + min(vmax(q), 0.0);
}

float ring(vec3 p, float radius, float thickness) {
    vec2 q = vec2(length(p.xz) - radius, p.y);
    return length(q) - thickness;
}

float melt(float a, float b, float k) {
    float h = sat(0.5 + 0.5 * (b - a) / k);
    return mix(b, a, h) - k * h * (1.0 - h);
}

// Two circles that lean on each other make a pointed arch.
float arch(vec2 p, float width, float height) {
    p.x = abs(p.x) + width;
    p.y = max(p.y - height, 0.0);
    return length(p) - 2.0 * width;
}

vec2 kaleidoscope(vec2 p, float count) {
    float angle = repeat(atan(p.y, p.x), TAU / count);
    return length(p) * vec2(cos(angle), sin(angle));
}

float pillar(vec3 p) {
    p.xz = kaleidoscope(p.xz, 8.0);
    float shaft = length(p.xz) - 0.42;
    float rib = length(p.xz - vec2(0.42, 0.0)) - 0.11;
    float foot = box(p, vec3(0.7, 0.35, 0.7)) - 0.03;
    float capital = ring(p - vec3(0.0, 4.0, 0.0), 0.52, 0.12);
    return melt(melt(min(shaft, rib), foot, 0.15), capital, 0.1);
}

float chandelier(vec3 p, float bay) {
    p.y -= 8.0;
    p.xy *= rot(0.06 * sin(BEAT * PI / 4.0 + bay));
    p.yz *= rot(0.04 * cos(BEAT * PI / 4.0 + bay));
    p.y += 4.2;
    float chain = max(length(p.xz) - 0.02, -p.y);
    p.xz *= rot(0.2 * time + bay);
    p.xz = kaleidoscope(p.xz, 6.0);
    float spoke = box(p, vec3(0.9, 0.015, 0.015));
    float flame = length(p - vec3(0.9, 0.16, 0.0)) - 0.04;
    glow += 0.004 / (0.004 + flame * flame) * (0.8 + 0.2 * hash(bay + floor(BEAT * 4.0)));
    return min(min(chain, spoke), ring(p, 0.9, 0.04));
}

float map(vec3 p) {
    float bay = cell(p.z, BAY);
    vec3 q = vec3(abs(p.x), p.y, repeat(p.z, BAY));
    vec3 between = vec3(q.x, q.y, BAY / 2.0 - abs(q.z));

    float best = -arch(p.xy, 3.0, 4.0);
    material = STONE;
    CUT(max(arch(q.zy, 2.4, 2.6), q.x - 6.5));
    CUT(max(arch(q.zy - vec2(0.0, 1.5), 0.8, 2.5), 1.5 - q.y));
    ADD(pillar(between - vec3(3.0, 0.0, 0.0)), STONE)
    ADD(length(vec2(arch(p.xy, 3.0, 4.0), between.z)) - 0.18, STONE)
    ADD(p.y, FLOOR)
    ADD(6.9 - q.x, GLASS)
    ADD(chandelier(vec3(p.xy, q.z), bay), BRASS)
    if (hash(bay) > 0.4) {
        vec3 rubble = q - vec3(1.8, 0.1, hash(bay + 7.0) * 2.0 - 1.0);
        rubble.xz *= rot(bay * 2.4);
        rubble.xy *= rot(0.3 + bay);
        ADD(box(rubble, vec3(0.5, 0.3, 0.3)) - 0.02, STONE)
    }
    return best;
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.003, 0.0);
    return normalize(vec3(map(p + e.xyy), map(p + e.yxy), map(p + e.yyx)) - map(p));
}

float march(vec3 origin, vec3 direction) {
    float travelled = 0.02;
    for (int i = 0; i < STEPS; i++) {
        float d = map(origin + direction * travelled);
        if (d < 0.001 * travelled) {
            break;
        }
        travelled += d;
        if (travelled > FAR) {
            return FAR;
        }
    }
    return travelled;
}

vec3 stainedGlass(vec3 p) {
    vec2 pane = kaleidoscope(vec2(repeat(p.z, BAY), p.y - 4.0), 6.0) * 5.0;
    pane *= rot(PI / 4.0);
    float lead = S(0.04, 0.08, min(fract(pane.x), fract(pane.y)));
    float hue = hash(vec3(floor(pane), cell(p.z, BAY)));
    return lead * (0.6 + 0.6 * cos(TAU * (hue + vec3(0.0, 0.33, 0.67))));
}

vec3 shade(vec3 p, vec3 n, vec3 view, int kind, out float mirror) {
    vec3 albedo = vec3(0.5, 0.45, 0.4) * (0.4 + fbm(p * 2.5));
    mirror = 0.0;
    if (kind == GLASS) {
        return 2.0 * stainedGlass(p);
    } else if (kind == FLOOR) {
        vec2 tile = floor(p.xz * rot(PI / 4.0) * 1.2);
        albedo *= mod(tile.x + tile.y, 2.0) < 0.5 ? 0.25 : 1.1;
        mirror = 0.5 * S(0.35, 0.6, fbm(p * 0.6));
    } else if (kind == BRASS) {
        albedo = vec3(0.9, 0.6, 0.2);
        mirror = 0.3;
    }
#define AO(reach) sat(map(p + n * reach) / reach)
    float occlusion = AO(0.1) * AO(0.3) * (0.5 + 0.5 * AO(0.9));
    vec3 toLamp = vec3(0.0, 3.9, BAY * cell(p.z, BAY)) - p;
    float falloff = 9.0 / (1.0 + dot(toLamp, toLamp));
    toLamp = normalize(toLamp);
    float diffuse = sat(dot(n, toLamp));
    float specular = pow(sat(dot(reflect(view, n), toLamp)), 30.0);
    vec3 light = vec3(1.0, 0.62, 0.3) * falloff * (diffuse + specular);
    light += vec3(0.1, 0.14, 0.25) * (0.6 + 0.4 * abs(n.x));
    return albedo * light * occlusion;
}

void main() {
    vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    float kick = exp(-5.0 * fract(BEAT));
    vec3 origin = vec3(0.8 * sin(time * 0.3), 1.7 + 0.3 * sin(time * 0.41), time * 1.5);
    vec3 direction = normalize(vec3(uv, 1.5 + 0.03 * kick));
    direction.xy *= rot(0.08 * sin(time * 0.23));
    direction.yz *= rot(0.15 + 0.1 * sin(time * 0.17));
    direction.xz *= rot(0.4 * sin(time * 0.13));

    vec3 color = vec3(0.0);
    vec3 tint = vec3(1.0);
    for (int bounce = 0; bounce < 2; bounce++) {
        glow = 0.0;
        float depth = march(origin, direction);
        int kind = material;
        color += tint * glow * vec3(0.2, 0.1, 0.03) * (1.0 + kick);
        origin += direction * depth;
        vec3 n = normalAt(origin);
        float mirror;
        vec3 surface = shade(origin, n, direction, kind, mirror);
        float fog = 1.0 - exp(-0.0012 * depth * depth);
        color += tint * mix(surface, vec3(0.12, 0.14, 0.2), fog);
        if (mirror < 0.01) {
            break;
        }
        tint *= mirror * (1.0 - fog);
        direction = reflect(direction, n);
    }
    color = color / (1.0 + color);
    color *= 1.0 - 0.12 * dot(uv, uv);
    fragColor = vec4(pow(sat(color), vec3(1.0 / 2.2)), 1.0);
}
