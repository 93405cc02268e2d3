// STRIPES and HOLES come from the material's `defines`.
uniform sampler2D pattern;

in vec3 vPaint;
in vec3 vSeenAt;
in vec2 vCoord;
flat in int vPiece;

layout(location = 0) out vec4 pixel;

void main() {
  vec3 facet = normalize(cross(dFdx(vSeenAt), dFdy(vSeenAt)));
  vec3 paint = vPaint * (0.4 + 0.6 * texture(pattern, vCoord).rgb);
  if ((vPiece & 1) == 1) {
    paint *= 0.6 + 0.4 * step(0.5, fract(vCoord.x * float(STRIPES)));
  }
#ifdef HOLES
  if (fract(vCoord.y * 3.0) < 0.2) discard;
#endif
  pixel = vec4(paint * (0.4 + 0.6 * abs(facet.z)), 1.0);
}
