// A tunnel of tiles, written as people write for Shadertoy.
#define R iResolution.xy
#define turn(a) mat2(cos(a), sin(a), -sin(a), cos(a))
#define LAYERS (HW_PERFORMANCE == 0 ? 3 : 5)

float glow;

float tile(vec2 at, out vec2 cell) {
    cell = floor(at);
    vec2 inside = abs(at - cell - .5);
    glow += .004 / (.02 + dot(inside, inside));
    return smoothstep(.48, .36, max(inside.x, inside.y));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2. * fragCoord - R) / R.y - .3 * iMouse.xy, cell;
    vec3 sum = vec3(0);
    glow = 0.;
    for (int layer = min(iFrame, 0); layer < LAYERS; layer++) {
        p *= turn(.4 + .1 * iTime);
        float depth = .6 / length(p) + float(layer) * .37;
        float cover = tile(vec2(atan(p.y, p.x) * 1.273, depth + iTime), cell);
        vec3 paint = textureLod(iChannel0, (cell + .5) / 8., 0.).rgb;
        sum = mix(sum, paint * exp(-.3 * depth), cover * .6);
    }
    sum += glow * texture(iChannel1, fragCoord / R * iChannelResolution[1].xy).bgr;
    fragColor = vec4(sqrt(sum), 1);
}
