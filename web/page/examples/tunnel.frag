// A chequered tunnel, as Shadertoy would run it.
const float PI = 3.14159265;

float chequer(vec2 place) {
    vec2 wave = sin(place * PI);
    return smoothstep(-0.1, 0.1, wave.x * wave.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centred = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float radius = length(centred);
    vec2 wall = vec2(1.0 / radius + iTime, 6.0 * atan(centred.y, centred.x) / PI);
    vec3 tint = mix(vec3(0.1, 0.2, 0.5), vec3(1.0, 0.7, 0.3), chequer(wall));
    fragColor = vec4(tint * min(radius, 1.0), 1.0);
}
