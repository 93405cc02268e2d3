#include <common>
#include <fog_pars_vertex>

uniform float time;

varying vec3 vFacing;
varying vec3 vSeenAt;

vec3 twisted(vec3 point, float turns) {
  float angle = PI2 * turns * point.y;
  return vec3(mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * point.xz, point.y).xzy;
}

void main() {
  float turns = 0.05 * sin(time);

  #include <begin_vertex>
  transformed = twisted(transformed, turns);
  #include <project_vertex>

  vFacing = normalMatrix * normal;
  vSeenAt = mvPosition.xyz;

  #include <fog_vertex>
}
