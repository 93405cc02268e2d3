uniform vec3 tint;
// Only chunks read these two.
uniform vec3 specular;
uniform float shininess;

varying vec3 vGrainAt;

#include <common>
#include <bsdfs>
#include <lights_pars_begin>
#include <normal_pars_fragment>
#include <lights_phong_pars_fragment>
#include <shadowmap_pars_fragment>
#include <fog_pars_fragment>

float veins(vec3 point) {
  float sum = 0.0, weight = 0.5;
  for (int octave = 0; octave < 3; octave++) {
    sum += weight * abs(sin(point.x + cos(point.y + sin(point.z))));
    point = point.yzx * 1.9;
    weight *= 0.5;
  }
  return sum;
}

void main() {
  float grain = veins(vGrainAt);
  vec4 diffuseColor = vec4(tint * (0.5 + 0.5 * grain), 1.0);
  float specularStrength = 1.0 - grain;
  vec3 none = vec3(0.0);
  ReflectedLight reflectedLight = ReflectedLight(none, none, none, none);

  #include <normal_fragment_begin>
  #include <lights_phong_fragment>
  #include <lights_fragment_begin>
  #include <lights_fragment_end>

  vec3 matte = reflectedLight.directDiffuse + reflectedLight.indirectDiffuse;
  vec3 outgoingLight = matte + 0.6 * reflectedLight.directSpecular;

  #include <opaque_fragment>
  #include <colorspace_fragment>
  #include <fog_fragment>
}
