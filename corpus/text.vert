#version 100

#ifndef SNAP_TO_PIXELS
#define SNAP_TO_PIXELS 0
#endif

attribute vec2 a_origin; // the glyph's pen position, in pixels
attribute vec2 a_corner;
attribute vec2 a_texel;
attribute vec4 a_color;

uniform mat3 u_transform;
uniform vec2 u_viewport;
uniform vec2 u_atlasSize;
uniform float u_fontScale;
uniform float u_slant;
uniform float u_lineHeight;

varying mediump vec2 v_uv;
varying lowp vec4 v_color;
varying mediump float v_scale;

vec2 toClip(vec2 pixel) {
  return (pixel / u_viewport * 2.0 - 1.0) * vec2(1.0, -1.0);
}

void main() {
  vec2 corner = a_corner * u_fontScale;
  corner.x -= corner.y * u_slant;

  vec2 origin = a_origin;
#if SNAP_TO_PIXELS
  origin = floor(origin + 0.5);
#endif
  vec3 placed = u_transform * vec3(origin + corner, 1.0);

  v_uv = a_texel / u_atlasSize;
  v_color = vec4(a_color.rgb * a_color.a, a_color.a);
  v_scale = u_fontScale;
  gl_Position = vec4(toClip(placed.xy), 0.0, 1.0);
}
