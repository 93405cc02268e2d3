#version 330
// A forward material with 40 independent switches, which an engine sets at run time.

#ifndef LIGHT_COUNT
#define LIGHT_COUNT 4
#endif
#define PI 3.14159265
#define saturate(x) clamp(x, 0.0, 1.0)

#ifdef MIP_BIAS
#define SAMPLE(map, at) texture(map, at, mipBias)
#else
#define SAMPLE(map, at) texture(map, at)
#endif

struct Surface {
	vec3 albedo;
	vec3 normal;
	float roughness;
	float metalness;
#ifdef CLEARCOAT
	float coat;
#endif
#ifdef SHEEN
	vec3 sheen;
#endif
#ifdef SUBSURFACE
	float thickness;
#endif
};

layout(std140) uniform Material {
	vec4 baseColor;
	vec2 finish;
#ifdef UV_TRANSFORM
	vec4 uvRect;
#endif
#ifdef UV_SCROLL
	vec2 uvSpeed;
#endif
#ifdef EMISSIVE
	vec3 emissive;
#endif
#ifdef RIM
	vec4 rim;
#endif
#ifdef SHEEN
	vec3 sheenColor;
#endif
#ifdef DISSOLVE
	vec2 dissolve;
#endif
};

uniform vec4 lightPlace[LIGHT_COUNT];
uniform vec3 lightColor[LIGHT_COUNT];
uniform vec3 eye, sunDirection, sunColor, skyColor, groundColor;
uniform vec4 fog, highlight;
uniform vec2 viewport;
uniform float time, mipBias, exposure, wetness, snowLine;
uniform sampler2D albedoMap, normalMap, detailMap, finishMap, heightMap, occlusionMap, lightMap;
uniform sampler2D noiseMap;
uniform sampler2DShadow shadowMap;
uniform samplerCube environment;

in vec3 world, worldNormal;
in vec4 worldTangent, shadowPlace;
in vec2 uv, lightUv;
#ifdef VERTEX_COLOR
in vec4 tint;
#endif
out vec4 color;

float luminance(vec3 rgb) {
	return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

float lobe(float cosine, float roughness) {
	float width = roughness * roughness;
	float spread = cosine * cosine * (width * width - 1.0) + 1.0;
	return width * width / (PI * spread * spread + 0.0001);
}

vec3 reflected(Surface surface, vec3 toLight, vec3 toEye) {
	vec3 between = normalize(toLight + toEye);
	float facing = dot(surface.normal, toLight);
#ifdef WRAP_LIGHTING
	facing = (facing + 0.3) / 1.3;
#endif
#ifdef TOON
	facing = floor(facing * 3.0 + 0.5) / 3.0;
#endif
	vec3 mirror = mix(vec3(0.04), surface.albedo, surface.metalness);
	vec3 result = surface.albedo * (1.0 - surface.metalness) / PI
#ifdef SPECULAR
		+ mirror * lobe(saturate(dot(surface.normal, between)), surface.roughness) * 0.25
#endif
		;
#ifdef CLEARCOAT
	result += surface.coat * 0.01 * lobe(saturate(dot(surface.normal, between)), 0.15);
#endif
#ifdef SHEEN
	result += surface.sheen * pow(1.001 - saturate(dot(toLight, between)), 5.0);
#endif
	result *= saturate(facing);
#ifdef SUBSURFACE
	result += surface.albedo * (1.0 - surface.thickness) * saturate(-dot(toLight, toEye)) * 0.2;
#endif
	return result;
}

float sunlight(vec3 place) {
#ifdef SOFT_SHADOWS
	float lit = 0.0;
	for (int tap = 0; tap < 4; tap++)
		lit += texture(shadowMap, place + vec3(vec2(tap & 1, tap >> 1) - 0.5, 0.0) / 1024.0);
	return lit * 0.25;
#else
	return texture(shadowMap, place);
#endif
}

void main() {
	vec3 toEye = normalize(eye - world);
	vec3 normal = normalize(worldNormal);
#ifdef FLAT_SHADING
	normal = normalize(cross(dFdx(world), dFdy(world)));
#endif
#ifdef DOUBLE_SIDED
	if (!gl_FrontFacing)
		normal = -normal;
#endif
	vec3 tangent = normalize(worldTangent.xyz);
	mat3 frame = mat3(tangent, cross(normal, tangent) * worldTangent.w, normal);
	vec2 at = uv;
#ifdef UV_TRANSFORM
	at = at * uvRect.zw + uvRect.xy;
#endif
#ifdef UV_SCROLL
	at += uvSpeed * time;
#endif
#ifdef PARALLAX
	at += (toEye * frame).xy * (SAMPLE(heightMap, at).r - 0.5) * 0.04;
#endif

	vec4 base = baseColor;
#ifdef ALBEDO_MAP
	base *= SAMPLE(albedoMap, at);
#endif
#ifdef DETAIL_MAP
	base.rgb *= SAMPLE(detailMap, at * 8.0).rgb * 2.0;
#endif
#ifdef VERTEX_COLOR
	base *= tint;
#endif
	float noise = texture(noiseMap, world.xz * 0.1).r;

	Surface surface;
	surface.albedo = base.rgb;
	surface.normal = normal;
	surface.roughness = finish.x;
	surface.metalness = finish.y;
#ifdef NORMAL_MAP
	surface.normal = normalize(frame * (SAMPLE(normalMap, at).xyz * 2.0 - 1.0));
#endif
#ifdef FINISH_MAP
	vec2 painted = SAMPLE(finishMap, at).gb;
	surface.roughness *= painted.x;
	surface.metalness *= painted.y;
#endif
#ifdef WET
	surface.albedo *= 1.0 - 0.4 * wetness;
	surface.roughness = mix(surface.roughness, 0.08, wetness * step(0.5, noise));
#endif
#ifdef SNOW
	float cover = saturate((world.y - snowLine) * 0.2) * saturate(surface.normal.y * 2.0 - noise);
	surface.albedo = mix(surface.albedo, vec3(0.9, 0.93, 1.0), cover);
#endif
#ifdef CLEARCOAT
	surface.coat = base.a;
#endif
#ifdef SHEEN
	surface.sheen = sheenColor;
#endif
#ifdef SUBSURFACE
	surface.thickness = saturate(base.a);
#endif

	float sun = 1.0;
#ifdef SHADOWS
	sun = sunlight(shadowPlace.xyz / shadowPlace.w);
#endif
	vec3 light = reflected(surface, sunDirection, toEye) * sunColor * sun;
#ifdef POINT_LIGHTS
	for (int i = 0; i < LIGHT_COUNT; i++) {
		vec3 offset = lightPlace[i].xyz - world;
		float falloff = saturate(1.0 - length(offset) / lightPlace[i].w);
		light += reflected(surface, normalize(offset), toEye) * lightColor[i] * falloff * falloff;
	}
#endif

	float grazing = 1.0 - saturate(dot(surface.normal, toEye));
	vec3 ambient = skyColor;
#ifdef HEMISPHERE
	ambient = mix(groundColor, ambient, surface.normal.y * 0.5 + 0.5);
#endif
#ifdef LIGHT_MAP
	ambient += texture(lightMap, lightUv).rgb;
#endif
#ifdef OCCLUSION_MAP
	ambient *= SAMPLE(occlusionMap, at).r;
#endif
	light += ambient * surface.albedo;
#ifdef ENVIRONMENT
	vec3 seen = textureLod(environment, reflect(-toEye, surface.normal), surface.roughness * 6.0).rgb;
	light += seen * mix(0.04, 1.0, grazing * grazing * grazing);
#endif
#ifdef RIM
	light += rim.rgb * smoothstep(1.0 - rim.a, 1.001, grazing);
#endif
#ifdef EMISSIVE
	light += emissive;
#endif
#ifdef SELECTED
	light = mix(light, highlight.rgb, highlight.a * (0.5 + 0.5 * sin(time * 4.0)));
#endif
#ifdef FOG
	light = mix(fog.rgb, light, exp2(-fog.a * distance(eye, world)));
#endif

#ifdef DESATURATE
	light = mix(light, vec3(luminance(light)), 0.7);
#endif
#ifdef SCANLINES
	light *= 0.9 + 0.1 * sin(world.y * 40.0 - time * 6.0);
#endif
#ifdef NORMAL_TINT
	light = mix(light, surface.normal * 0.5 + 0.5, 0.25);
#endif
#ifdef TONE_MAP
	light *= exposure;
	light /= 1.0 + luminance(light);
#endif
#ifdef VIGNETTE
	vec2 centred = gl_FragCoord.xy / viewport - 0.5;
	light *= 1.0 - dot(centred, centred);
#endif
#ifdef GAMMA
	light = pow(max(light, 0.0001), vec3(1.0 / 2.2));
#endif
#ifdef DITHER
	light += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
#endif
#ifdef PREMULTIPLY
	light *= base.a;
#endif

#ifdef ALPHA_TEST
	if (base.a < 0.5)
		discard;
#endif
#ifdef DISSOLVE
	if (noise < dissolve.x)
		discard;
#endif
	color = vec4(light, base.a);
}
