#version 300 es
// Diffuse light from the sun and from the sky, all in 16 bits.
precision mediump float;

uniform sampler2D albedo;
uniform vec3 sunDirection;
uniform vec3 sunColor;
uniform vec3 skyColor;
in vec2 uv;
in vec3 normal;
out vec4 color;

void main() {
    vec3 n = normalize(normal);
    vec3 light = sunColor * max(dot(n, normalize(sunDirection)), 0.0);
    light += skyColor * (0.25 + 0.25 * n.y);
    color = vec4(texture(albedo, uv).rgb * light, 1.0);
}
