#include <common>
#include <normal_pars_vertex>
#include <shadowmap_pars_vertex>
#include <fog_pars_vertex>

uniform float swell;

varying vec3 vViewPosition;
varying vec3 vGrainAt;

float dents(vec3 point) {
  vec3 waves = sin(point * 9.0 + point.yzx * 4.0);
  return waves.x * waves.y * waves.z;
}

void main() {
  #include <beginnormal_vertex>
  #include <defaultnormal_vertex>
  #include <normal_vertex>

  // In place of <begin_vertex>: only the chunks below read it.
  vec3 transformed = position + objectNormal * swell * dents(position);
  vGrainAt = position * 6.0;

  #include <project_vertex>
  #include <worldpos_vertex>
  #include <shadowmap_vertex>
  #include <fog_vertex>

  vViewPosition = -mvPosition.xyz;
}
