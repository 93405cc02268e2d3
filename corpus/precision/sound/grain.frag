#version 300 es
// Film grain from an integer hash at highp.
precision mediump float;

uniform sampler2D scene;
in vec2 uv;
out vec4 color;

float hash(highp uvec2 p) {
    highp uint mixed = (p.x * 2654435761u) ^ (p.y * 2246822519u);
    return float(((mixed ^ (mixed >> 15)) * 3266489917u) >> 24) / 255.0;
}

void main() {
    vec3 base = texture(scene, uv).rgb;
    color = vec4(base + (hash(uvec2(gl_FragCoord.xy)) - 0.5) * 0.2, 1.0);
}
