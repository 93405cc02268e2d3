#version 100

#ifdef GL_OES_standard_derivatives
#extension GL_OES_standard_derivatives : enable
#endif

#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
#else
precision mediump float;
#endif

#ifndef DROP_SHADOW
#define DROP_SHADOW 1
#endif

#define EDGE 0.5

uniform sampler2D u_atlas; // multi-channel signed distance field
uniform lowp vec4 u_outlineColor;
uniform lowp vec4 u_shadowColor;
uniform lowp vec4 u_glowColor;
uniform vec2 u_shadowOffset;
uniform float u_outlineWidth;
uniform float u_weight;

varying mediump vec2 v_uv;
varying lowp vec4 v_color;
varying mediump float v_scale;

float fieldAt(vec2 uv) {
  vec3 s = texture2D(u_atlas, uv).rgb;
  float median = clamp(s.b, min(s.r, s.g), max(s.r, s.g));
  return median - EDGE + 0.1 * u_weight;
}

float coverage(float field, float softness) {
  return smoothstep(-softness, softness, field);
}

// Both colours are premultiplied.
lowp vec4 over(lowp vec4 top, lowp vec4 bottom) {
  return top + bottom * (1.0 - top.a);
}

void main() {
  float field = fieldAt(v_uv);

#ifdef GL_OES_standard_derivatives
  float softness = 0.7 * fwidth(field);
#else
  float softness = 0.06 / max(v_scale, 0.25);
#endif
  softness = max(softness, 1.0 / 128.0);

  lowp vec4 fill = v_color * coverage(field, softness);
  lowp vec4 outline = u_outlineColor * coverage(field + u_outlineWidth, softness);
  lowp vec4 glow = u_glowColor * coverage(field, 0.4);
  lowp vec4 color = over(fill, outline);

#if DROP_SHADOW
  float shadow = coverage(fieldAt(v_uv - u_shadowOffset), 0.2);
  color = over(color, u_shadowColor * shadow);
#endif

  gl_FragColor = color;
}
