#version 300 es
// Islands at dusk for WebGL 2: a marched height field, a sea that mirrors it, and layered clouds.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

#define QUALITY 2
#if QUALITY > 1
#define LAND_STEPS 80
#define CLOUD_LAYERS 6
#else
#define LAND_STEPS 40
#define CLOUD_LAYERS 3
#endif
#define SEA_LEVEL 0.0
#define HORIZON 90.0

#define saturate(x) clamp(x, 0., 1.)
#define linstep(a, b, x) saturate(((x) - (a)) / ((b) - (a)))
#define remap(x, a, b, c, d) mix(c, d, linstep(a, b, x))
#define RGB(r, g, b) (vec3(r, g, b) * vec3(r, g, b) / 65025.)
#define HASH(p) fract(sin(dot(p, vec2(41.31, 289.17))) * 1753.37)
#define OCTAVE h += a * noise(p); p = TURN * p + 3.1; a *= .47;
#define WAVE(dx, dy, size, speed) \
    slope += vec2(dx, dy) * cos(dot(p, vec2(dx, dy)) / size + time * speed + wobble) * size;
#define FOR(i, n) for (int i = 0; i < n; i++)

const mat2 TURN = mat2(1.6, 1.2, -1.2, 1.6);
const vec3 SUN = normalize(vec3(-.5, .16, .85));
const vec3 SUNLIGHT = vec3(2.4, 1.4, .8);

struct Ray {
    vec3 origin;
    vec3 direction;
};

struct Ground {
    vec3 albedo;
    float gloss;
};

vec3 sky(Ray ray);
float height(vec2 p);

vec3 along(const in Ray ray, const in float t) {
    return ray.origin + ray.direction * t;
}

float noise(in vec2 p) {
    vec2 i = floor(p), f = p - i;
    vec2 u = f * f * f * (f * (f * 6. - 15.) + 10.);
    float a = HASH(i);
    float b = HASH(i + vec2(1., 0.));
    float c = HASH(i + vec2(0., 1.));
    float d = HASH(i + vec2(1., 1.));
    return mix(mix(a, b, u.x), mix(c, d, u.x), u.y);
}

float rough(vec2 p) {
    float h = 0., a = .5;
    OCTAVE OCTAVE OCTAVE
    return h;
}

float fine(vec2 p) {
    float h = 0., a = .5;
    OCTAVE OCTAVE OCTAVE OCTAVE OCTAVE OCTAVE
    return h;
}

float raised(float h) {
    return remap(h, .25, .5, -2., .3) + 9. * pow(linstep(.47, .9, h), 1.5);
}

float height(vec2 p) {
    return raised(rough(p * .07));
}

vec3 landNormal(vec2 p, float t) {
    float e = .002 * t + .01;
    float centre = raised(fine(p * .07));
    float east = raised(fine((p + vec2(e, 0.)) * .07));
    float north = raised(fine((p + vec2(0., e)) * .07));
    return normalize(vec3(centre - east, e, centre - north));
}

vec3 seaNormal(vec2 p, float t) {
    vec2 slope = vec2(0.);
    float wobble = 6. * noise(p * .4);
    WAVE(.8, .6, .61, 1.1)
    WAVE(-.5, .87, .37, 1.5)
    WAVE(.97, -.26, .23, 1.9)
    WAVE(-.7, -.7, .13, 2.6)
    WAVE(.1, .99, .07, 3.4)
    slope *= .09 * exp(-t * .03);
    return normalize(vec3(-slope.x, 1., -slope.y));
}

bool hitLand(Ray ray, float limit, out float t) {
    t = .1;
    FOR(i, LAND_STEPS) {
        vec3 p = along(ray, t);
        float gap = p.y - height(p.xz);
        if (gap < .002 * t) return true;
        t += .55 * gap;
        if (t > limit) return false;
    }
    return t < limit;
}

float shadow(vec3 p) {
    float light = 1.;
    float t = .3;
    FOR(i, 16) {
        vec3 q = p + SUN * t;
        float gap = q.y - height(q.xz);
        light = min(light, 10. * gap / t);
        if (light < 0.) break;
        t += clamp(gap, .4, 2.);
    }
    return saturate(light);
}

Ground groundAt(vec3 p, vec3 n) {
    Ground ground;
    float grain = noise(p.xz * 6.);
    ground.albedo = mix(RGB(120., 104., 92.), RGB(84., 76., 72.), grain);
    ground.gloss = .1;
    float grass = linstep(.7, .85, n.y) * linstep(5., 3., p.y + grain);
    ground.albedo = mix(ground.albedo, RGB(70., 110., 48.) * (.6 + .6 * grain), grass);
    if (p.y < .45) {
        float sand = linstep(.45, .25, p.y);
        ground.albedo = mix(ground.albedo, RGB(214., 190., 140.), sand);
        ground.gloss = remap(p.y, 0., .12, .8, .1);
    }
    return ground;
}

vec3 haze(vec3 direction) {
    float towardsSun = saturate(dot(direction, SUN));
    vec3 color = mix(RGB(240., 170., 140.), RGB(60., 96., 170.), sqrt(saturate(direction.y * 1.6)));
    return color + SUNLIGHT * .2 * pow(towardsSun, 12.);
}

vec3 fogged(vec3 color, Ray ray, float t) {
    vec3 clear = exp(-t * t * vec3(.0003, .00036, .00044));
    return color * clear + haze(ray.direction) * (1. - clear);
}

vec3 land(Ray ray, float t) {
    vec3 p = along(ray, t);
    vec3 n = landNormal(p.xz, t);
    Ground ground = groundAt(p, n);
    float lit = shadow(p + n * .15);
    vec3 halfway = normalize(SUN - ray.direction);
    vec3 color = ground.albedo * (SUNLIGHT * saturate(dot(n, SUN)) * lit + haze(n) * (.5 + .5 * n.y));
    color += SUNLIGHT * lit * ground.gloss * pow(saturate(dot(n, halfway)), 40.);
    return fogged(color, ray, t);
}

vec3 sea(Ray ray, float t) {
    vec3 p = along(ray, t);
    vec3 n = seaNormal(p.xz, t);
    Ray mirrored = Ray(p, reflect(ray.direction, n));
    mirrored.direction.y = abs(mirrored.direction.y);
    float far;
    vec3 above;
    if (hitLand(mirrored, 30., far)) {
        above = land(mirrored, far);
    } else {
        above = sky(mirrored);
    }
    float depth = SEA_LEVEL - height(p.xz);
    vec3 below = mix(RGB(70., 170., 160.), RGB(8., 40., 70.), linstep(0., 1.6, depth));
    float foam = linstep(.25, 0., depth) * linstep(.3, .7, noise(p.xz * 5. + time * .6));
    float fresnel = .03 + .97 * pow(1. - saturate(-dot(ray.direction, n)), 5.);
    return fogged(mix(below, above, fresnel) + .6 * foam, ray, t);
}

vec3 sky(Ray ray) {
    vec3 color = haze(ray.direction);
    color += SUNLIGHT * 4. * linstep(.9994, .9997, dot(ray.direction, SUN));
    if (ray.direction.y <= .01) {
        return color;
    }
    FOR(layer, CLOUD_LAYERS) {
        float altitude = 40. - 1.5 * float(layer);
        vec2 p = along(ray, (altitude - ray.origin.y) / ray.direction.y).xz * .02 + time * .02;
        float density = rough(p);
        float cover = linstep(.48, .7, density) * linstep(.01, .2, ray.direction.y);
        float rim = saturate((density - rough(p + SUN.xz * .15)) * 5. + .3);
        color = mix(color, RGB(130., 110., 140.) + SUNLIGHT * .35 * rim, .4 * cover);
    }
    return color;
}

mat3 lookAt(vec3 from, vec3 to, float roll) {
    vec3 forward = normalize(to - from);
    vec3 right = normalize(cross(vec3(sin(roll), cos(roll), 0.), forward));
    vec3 up = cross(forward, right);
    return mat3(right, up, forward);
}

vec3 path(float t) {
    return vec3(14. * sin(t * .05), 7. + sin(t * .13), 2. * t);
}

void main() {
    vec2 uv = (gl_FragCoord.xy - .5 * resolution) / resolution.y;
    Ray ray;
    ray.origin = path(time);
    vec3 target = path(time + 6.) - vec3(3., 2., 0.);
    ray.direction = lookAt(ray.origin, target, .1 * sin(time * .2)) * normalize(vec3(uv, .9));

    float toSea = HORIZON;
    if (ray.direction.y < 0.) toSea = min((SEA_LEVEL - ray.origin.y) / ray.direction.y, HORIZON);
    float t;
    vec3 color;
    if (hitLand(ray, toSea, t)) color = land(ray, t);
    else if (toSea < HORIZON) color = sea(ray, toSea);
    else color = sky(ray);

    color = color * (2.2 * color + .05) / (color * (2.1 * color + .7) + .16);
    color = sqrt(saturate(color));
    color += (HASH(gl_FragCoord.xy) - .5) / 255.;
    fragColor = vec4(color, 1.);
}
