uniform float time;

out vec3 vPaint;
out vec3 vSeenAt;
out vec2 vCoord;
flat out int vPiece;

void main() {
  vec4 placed = vec4(position, 1.0);
#ifdef USE_INSTANCING
  placed = instanceMatrix * placed;
#endif
  placed.y += 0.1 * sin(time + float(gl_InstanceID));

  vPaint = vec3(1.0);
#ifdef USE_COLOR
  vPaint *= color;
#endif
#ifdef USE_INSTANCING_COLOR
  vPaint *= instanceColor;
#endif

  vec4 seen = modelViewMatrix * placed;
  vSeenAt = seen.xyz;
  vCoord = uv;
  vPiece = gl_InstanceID;
  gl_Position = projectionMatrix * seen;
}
