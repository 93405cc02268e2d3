#version 100
// Sepia with a vignette: colours in, colours out.
precision mediump float;

uniform sampler2D scene;
uniform float amount;
varying vec2 uv;

void main() {
    vec3 base = texture2D(scene, uv).rgb;
    vec3 toned = dot(base, vec3(0.299, 0.587, 0.114)) * vec3(1.07, 0.85, 0.6);
    float vignette = 1.0 - smoothstep(0.3, 0.9, distance(uv, vec2(0.5)));
    gl_FragColor = vec4(mix(base, toned, amount) * vignette, 1.0);
}
