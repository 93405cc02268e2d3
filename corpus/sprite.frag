#version 100
precision mediump float;

#ifndef PALETTE_SWAP
#define PALETTE_SWAP 1
#endif
#ifndef ALPHA_TEST
#define ALPHA_TEST 1
#endif

#define PALETTE_SIZE 4

uniform sampler2D u_sheet;
uniform sampler2D u_noise;
uniform vec2 u_texelSize;
uniform lowp vec3 u_palette[PALETTE_SIZE]; // darkest first
uniform lowp vec4 u_flash;
uniform lowp vec4 u_outline;
uniform float u_dissolve;
uniform float u_saturation;
uniform bool u_selected;

varying vec2 v_uv;
varying lowp vec4 v_tint;

float brightness(vec3 c) {
  return dot(c, vec3(0.299, 0.587, 0.114));
}

vec3 desaturate(vec3 c) {
  return mix(vec3(brightness(c)), c, u_saturation);
}

// Walks the whole ramp, as WebGL 1 cannot index it with a computed value.
vec3 recolor(vec3 c) {
  float level = brightness(c) * float(PALETTE_SIZE - 1);
  vec3 result = u_palette[0];
  for (int i = 1; i < PALETTE_SIZE; i++) {
    result = mix(result, u_palette[i], clamp(level - float(i - 1), 0.0, 1.0));
  }
  return result;
}

float alphaAt(float dx, float dy) {
  return texture2D(u_sheet, v_uv + vec2(dx, dy) * u_texelSize).a;
}

void main() {
  lowp vec4 color = texture2D(u_sheet, v_uv);
  float grain = texture2D(u_noise, v_uv * 2.0).r;
  float around = max(max(alphaAt(-1.0, 0.0), alphaAt(1.0, 0.0)),
                     max(alphaAt(0.0, -1.0), alphaAt(0.0, 1.0)));

#if PALETTE_SWAP
  color.rgb = recolor(color.rgb);
#endif
  color *= v_tint;
  color.rgb = mix(color.rgb, u_flash.rgb, u_flash.a);

  if (u_selected) {
    color = mix(color, u_outline, around * (1.0 - color.a));
  }

  // Burn away where the noise is lowest, with a glowing rim.
  float remaining = grain + 0.2 - u_dissolve * 1.2;
  color.rgb += vec3(1.0, 0.45, 0.1) * (1.0 - smoothstep(0.0, 0.2, remaining));
  color.a *= smoothstep(0.0, 0.05, remaining);

#if ALPHA_TEST
  if (color.a < 1.0 / 255.0) discard;
#endif
  gl_FragColor = vec4(color.rgb * color.a, color.a);
}
