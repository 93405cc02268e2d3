#include <common>
#include <lights_pars_begin>
#include <fog_pars_fragment>

uniform vec3 tint;

varying vec3 vFacing;
varying vec3 vSeenAt;

const float BANDS = 4.0;

float banded(float amount) {
  float scaled = saturate(amount) * BANDS;
  return (floor(scaled) + smoothstep(0.8, 1.0, fract(scaled))) / BANDS;
}

void main() {
  vec3 facing = normalize(vFacing);
  vec3 light = ambientLightColor;

#if NUM_DIR_LIGHTS > 0
  #pragma unroll_loop_start
  for (int i = 0; i < NUM_DIR_LIGHTS; i++) {
    light += directionalLights[i].color * banded(dot(facing, directionalLights[i].direction));
  }
  #pragma unroll_loop_end
#endif

#if NUM_POINT_LIGHTS > 0
  for (int lamp = 0; lamp < NUM_POINT_LIGHTS; lamp++) {
    vec3 toLamp = pointLights[lamp].position - vSeenAt;
    float falloff = 1.0 / (1.0 + pow2(length(toLamp)));
    light += pointLights[lamp].color * falloff * banded(dot(facing, normalize(toLamp)));
  }
#endif

  float outline = smoothstep(0.15, 0.3, dot(facing, normalize(-vSeenAt)));
  gl_FragColor = vec4(tint * light * RECIPROCAL_PI * outline, 1.0);

  #include <tonemapping_fragment>
  #include <colorspace_fragment>
  #include <fog_fragment>
}
