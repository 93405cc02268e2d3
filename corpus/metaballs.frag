#version 100

#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif

#ifndef BLOBS
#define BLOBS 5
#endif
#ifndef VIGNETTE
#define VIGNETTE 1
#endif

uniform vec2 resolution;
uniform float time;
uniform vec2 mouse;

const int STEPS = 40;
const float BOUND = 2.2;
const float BLEND = 0.45;

vec4 blobs[BLOBS]; // centre, radius

void placeBlobs() {
  for (int i = 0; i < BLOBS; i++) {
    float n = float(i);
    vec3 phase = time * vec3(0.5, 0.37, 0.61) * (1.0 + 0.15 * n) + n * vec3(2.4, 1.3, 4.1);
    blobs[i] = vec4(sin(phase) * vec3(0.8, 0.9, 0.4), 0.5 - 0.04 * n);
  }
}

float melt(float a, float b) {
  float overlap = max(BLEND - abs(a - b), 0.0);
  return min(a, b) - overlap * overlap / (4.0 * BLEND);
}

float field(vec3 p) {
  float d = 100.0;
  for (int i = 0; i < BLOBS; i++) {
    d = melt(d, distance(p, blobs[i].xyz) - blobs[i].w);
  }
  return d;
}

vec3 gradient(vec3 p) {
  vec3 sum = vec3(0.0);
  for (int axis = 0; axis < 3; axis++) {
    vec3 nudge = vec3(0.0);
    nudge[axis] = 0.01;
    sum[axis] = field(p + nudge) - field(p - nudge);
  }
  return normalize(sum);
}

// Where the ray enters and leaves the sphere that holds every blob.
bool clipRay(vec3 origin, vec3 dir, out float enter, out float leave) {
  float middle = -dot(origin, dir);
  float chord2 = BOUND * BOUND - dot(origin, origin) + middle * middle;
  float chord = sqrt(max(chord2, 0.0));
  enter = middle - chord;
  leave = middle + chord;
  return chord2 > 0.0;
}

vec3 backdrop(vec3 dir) {
  return mix(vec3(0.3, 0.05, 0.12), vec3(0.02, 0.02, 0.1), smoothstep(-0.5, 0.4, dir.y));
}

vec3 heatmap(float x) {
  return clamp(vec3(3.0 * x, 3.0 * x - 1.0, 3.0 * x - 2.0), 0.0, 1.0);
}

vec3 wax(vec3 p, vec3 dir) {
  vec3 n = gradient(p);
  vec3 lamp = normalize(vec3(0.3, -0.8, 0.5));
  float wrapped = dot(n, lamp) * 0.5 + 0.5;
  float rim = 1.0 - clamp(-dot(n, dir), 0.0, 1.0);
  float thickness = clamp(-field(p - n * 0.3) / 0.3, 0.0, 1.0);
  vec3 body = mix(vec3(1.0, 0.6, 0.1), vec3(0.9, 0.18, 0.04), thickness);
  return body * (0.1 + wrapped * wrapped) + backdrop(reflect(dir, n)) * rim * rim;
}

void main() {
  vec2 uv = gl_FragCoord.xy / resolution;
  vec2 look = mouse / resolution - 0.5;
  vec3 origin = vec3(0.0, 0.0, 4.0);
  vec3 dir = normalize(vec3((uv - 0.5) * vec2(resolution.x / resolution.y, 1.0), -1.2));

  placeBlobs();
  vec3 color = backdrop(dir);

  float t, limit;
  if (clipRay(origin, dir, t, limit)) {
    float closest = 100.0;
    for (int i = 0; i < STEPS; i++) {
      float d = field(origin + dir * t);
      closest = min(closest, d);
      t += d;
      if (d < 0.003 || t > limit) break;
    }
    if (t < limit) {
      color = wax(origin + dir * t, dir);
    } else {
      color += vec3(0.35, 0.08, 0.02) * exp(-9.0 * closest);
    }
  }

#if VIGNETTE
  color *= 1.0 - 0.9 * dot(uv - 0.5, uv - 0.5);
#endif
  gl_FragColor = vec4(sqrt(max(color, 0.0)), 1.0);
}
