uniform float time;
uniform float swell;

varying vec2 vCoord;
varying vec3 vFacing;
varying vec3 vToEye;

float rings(vec2 at, float speed) {
  return sin(length(at - 0.5) * 28.0 - time * speed);
}

void main() {
  float lift = swell * (0.7 * rings(uv, 2.0) + 0.3 * rings(uv.yx, 3.1));
  vec4 world = modelMatrix * vec4(position + normal * lift, 1.0);
  vCoord = uv;
  vFacing = normalMatrix * normal;
  vToEye = cameraPosition - world.xyz;
  gl_Position = projectionMatrix * viewMatrix * world;
}
