#define TAPS 3

uniform sampler2D pattern;
uniform vec3 tint;
uniform float time;
uniform float unusedGloss;

varying vec2 vCoord;
varying vec3 vFacing;
varying vec3 vToEye;

vec3 smeared(vec2 at) {
  vec3 sum = vec3(0.0);
  for (int tap = 0; tap < TAPS; tap++) {
    sum += texture2D(pattern, at + vec2(0.02 * float(tap), 0.1 * time)).rgb;
  }
  return sum / float(TAPS);
}

void main() {
  vec3 eye = normalize((viewMatrix * vec4(vToEye, 0.0)).xyz);
  float grazing = 1.0 - abs(dot(eye, normalize(vFacing)));
  vec3 shade = mix(smeared(vCoord * 2.0), tint, grazing * grazing);
  gl_FragColor = vec4(shade, 1.0);
}
