#version 110

/* Per-vertex lighting that follows the fixed-function pipeline. */

#ifndef LIGHT_COUNT
#define LIGHT_COUNT 2
#endif
#ifndef LOCAL_VIEWER
#define LOCAL_VIEWER 1
#endif

uniform bool sphereMapping;
uniform bool twoSided;

vec4 ambientSum;
vec4 diffuseSum;
vec4 specularSum;

float falloff(in int i, in float d)
{
	return 1.0 / (gl_LightSource[i].constantAttenuation +
	              d * (gl_LightSource[i].linearAttenuation +
	                   d * gl_LightSource[i].quadraticAttenuation));
}

float cone(in int i, in vec3 toLight)
{
	if (gl_LightSource[i].spotCutoff > 90.0)
		return 1.0;

	float cosine = dot(-toLight, normalize(gl_LightSource[i].spotDirection));
	if (cosine < gl_LightSource[i].spotCosCutoff)
		return 0.0;
	return pow(max(cosine, 0.0001), gl_LightSource[i].spotExponent);
}

void addLight(in int i, in vec3 position, in vec3 normal, in vec3 toEye)
{
	vec4 source = gl_LightSource[i].position;
	vec3 toLight = source.xyz - position * source.w;
	float d = length(toLight);
	float strength = 1.0;

	toLight /= d;
	if (source.w != 0.0)
		strength = falloff(i, d) * cone(i, toLight);

	ambientSum += gl_LightSource[i].ambient * strength;

	float facing = dot(normal, toLight);
	if (facing > 0.0) {
		float mirror = max(dot(normal, normalize(toLight + toEye)), 0.0001);
		diffuseSum += gl_LightSource[i].diffuse * facing * strength;
		specularSum += gl_LightSource[i].specular * strength *
		               pow(mirror, gl_FrontMaterial.shininess);
	}
}

vec2 sphereCoord(in vec3 position, in vec3 normal)
{
	vec3 r = reflect(normalize(position), normal);
	return r.xy / (2.0 * length(r + vec3(0.0, 0.0, 1.0))) + 0.5;
}

void main(void)
{
	vec4 eyePosition;
	vec3 position, normal, toEye;
	int i;

	eyePosition = gl_ModelViewMatrix * gl_Vertex;
	position = eyePosition.xyz / eyePosition.w;
	normal = normalize(gl_NormalMatrix * gl_Normal);
	toEye = vec3(0.0, 0.0, 1.0);
#if LOCAL_VIEWER
	toEye = -normalize(position);
#endif

	ambientSum = diffuseSum = specularSum = vec4(0.0);
	for (i = 0; i < LIGHT_COUNT; i++)
		addLight(i, position, normal, toEye);

	gl_FrontColor = gl_FrontLightModelProduct.sceneColor +
	                ambientSum * gl_FrontMaterial.ambient + diffuseSum * gl_Color;
	gl_FrontColor.a = gl_Color.a;
	gl_FrontSecondaryColor = specularSum * gl_FrontMaterial.specular;

	gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
	gl_TexCoord[1] = gl_MultiTexCoord1;
	if (sphereMapping)
		gl_TexCoord[1].st = sphereCoord(position, normal);

	gl_FogFragCoord = abs(position.z);
	gl_Position = ftransform();
}
