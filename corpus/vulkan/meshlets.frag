#version 460
#extension GL_EXT_mesh_shader : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_fragment_shader_barycentric : require

layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Light { vec3 position; } light;

layout(location = 0) in vec3 inPosition;
layout(location = 2) perprimitiveEXT in vec3 inTint;
layout(location = 0) out vec4 color;

bool isShadowed(vec3 from, vec3 to) {
    rayQueryEXT query;
    uint flags = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT;
    rayQueryInitializeEXT(query, scene, flags, 0xFF, from, 0.001, to - from, 1.0);
    while (rayQueryProceedEXT(query)) {}
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

float edge() {
    vec3 inside = smoothstep(vec3(0.0), fwidth(gl_BaryCoordEXT), gl_BaryCoordEXT);
    return min(inside.x, min(inside.y, inside.z));
}

void main() {
    vec3 normal = normalize(cross(dFdx(inPosition), dFdy(inPosition)));
    float diffuse = max(dot(normal, normalize(light.position - inPosition)), 0.0);
    vec3 surface = inTint * edge();
    if (isShadowed(inPosition, light.position)) diffuse = 0.0;
    color = vec4(surface * (0.1 + diffuse), 1.0);
}
