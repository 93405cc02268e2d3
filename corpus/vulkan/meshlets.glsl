// What the task and mesh stages agree on.
#extension GL_EXT_mesh_shader : require

#define GROUP 32

struct Meshlet {
    vec4 bounds;  // centre and radius
    vec4 cone;    // axis and cutoff
    uint firstVertex, vertexCount, firstTriangle, triangleCount;
};

struct Survivors {
    uint meshlets[GROUP];
};

layout(set = 0, binding = 0) uniform View {
    mat4 toClip;
    vec4 planes[6];
    vec3 eye;
    uint meshletCount;
} view;
layout(set = 0, binding = 1) readonly buffer Meshlets { Meshlet meshlets[]; };
layout(local_size_x = GROUP) in;
taskPayloadSharedEXT Survivors survivors;
