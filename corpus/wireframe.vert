#version 150

in vec3 inPosition;
in vec3 inNormal;
in vec4 inColor;
in int inFlags;

uniform mat4 modelView;
uniform mat4 projection;
uniform vec4 selectionColor;

out Vertex
{
    vec3 viewPosition;
    vec3 viewNormal;
    vec4 color;
} vertex;

const int FLAG_SELECTED = 1 << 0;
const int FLAG_LOCKED = 1 << 1;
const int FLAG_SEAM = 1 << 2;

bool hasFlag(int flag)
{
    return (inFlags & flag) != 0;
}

void main()
{
    vec4 viewPosition = modelView * vec4(inPosition, 1.0);

    vertex.viewPosition = viewPosition.xyz;
    vertex.viewNormal = mat3(modelView) * inNormal;
    vertex.color = hasFlag(FLAG_SELECTED) ? selectionColor : inColor;
    if (hasFlag(FLAG_LOCKED))
        vertex.color.rgb *= 0.5;

    gl_Position = projection * viewPosition;
}
