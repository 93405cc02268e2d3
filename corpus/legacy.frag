#version 110

/* Two texture units, colour sum and fog. */

#define FOG_LINEAR 1
#define FOG_EXP 2
#define FOG_EXP2 3

#ifndef FOG_MODE
#define FOG_MODE FOG_EXP2
#endif

const int MODULATE = 0;
const int DECAL = 1;
const int ADD = 2;

uniform sampler2D baseTexture;
uniform sampler2D detailTexture;
uniform int detailMode;
uniform float alphaReference;

vec4 combine(in int mode, in vec4 previous, in vec4 texel)
{
	if (mode == MODULATE)
		return previous * texel;
	else if (mode == DECAL)
		return vec4(mix(previous.rgb, texel.rgb, texel.a), previous.a);
	else if (mode == ADD)
		return vec4(previous.rgb + texel.rgb, previous.a * texel.a);
	return texel;
}

float fogFactor(in float depth)
{
#if FOG_MODE == FOG_LINEAR
	return (gl_Fog.end - depth) * gl_Fog.scale;
#elif FOG_MODE == FOG_EXP
	return exp(-gl_Fog.density * depth);
#else
	float thickness = gl_Fog.density * depth;
	return exp(-thickness * thickness);
#endif
}

void main(void)
{
	vec4 color = gl_Color;

	color = combine(MODULATE, color, texture2DProj(baseTexture, gl_TexCoord[0]));
	color = combine(detailMode, color, texture2D(detailTexture, gl_TexCoord[1].st));
	color.rgb += gl_SecondaryColor.rgb;
	color = clamp(color, 0.0, 1.0);
	color.rgb = mix(gl_Fog.color.rgb, color.rgb, clamp(fogFactor(gl_FogFragCoord), 0.0, 1.0));

	gl_FragColor = color;
}
