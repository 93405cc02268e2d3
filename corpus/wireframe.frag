#version 150

in vec3 normal;
in vec4 fillColor;
noperspective in vec3 edgeDistance;

uniform vec4 wireColor = vec4(0.05, 0.05, 0.05, 1.0);
uniform float wireWidth = 1.0;
uniform bool wiresOnly;

out vec4 outColor;

// Warm where the surface faces the lamp and cool where it turns away.
vec3 studioLight(vec3 n, vec3 base)
{
    vec3 lamp = normalize(vec3(0.4, 0.6, 1.0));
    vec3 cool = vec3(0.0, 0.02, 0.15) + 0.25 * base;
    vec3 warm = vec3(0.12, 0.08, 0.0) + 0.85 * base;
    return mix(cool, warm, dot(n, lamp) * 0.5 + 0.5);
}

void main()
{
    float nearest = min(edgeDistance.x, min(edgeDistance.y, edgeDistance.z));
    float wire = clamp(0.5 * wireWidth + 0.5 - nearest, 0.0, 1.0);
    if (wiresOnly && wire == 0.0)
        discard;

    vec3 n = normalize(normal);
    if (!gl_FrontFacing)
    {
        n = -n;
        wire *= 0.4;
    }

    vec4 fill = vec4(studioLight(n, fillColor.rgb), wiresOnly ? 0.0 : fillColor.a);
    outColor = mix(fill, wireColor, wire);
}
