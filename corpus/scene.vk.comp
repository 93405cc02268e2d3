#version 460
// World-space bounds for a scene graph that the host hands over as device addresses.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(local_size_x = 64) in;

const int MAX_DEPTH = 8;

layout(buffer_reference) buffer Node;

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Positions {
	vec3 at[];
};
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node {
	Node parent;
	Positions positions;
	mat4x3 transform;
	uint vertex_count;
	vec3 low;
	vec3 high;
};
layout(buffer_reference) buffer Statistics { uint vertices; };
layout(buffer_reference) buffer UnusedNames { uint letters[]; };

layout(push_constant) uniform Scene {
	Node nodes;
	uint64_t statistics;
	uint node_count;
} scene;

bool is_null(Node node) {
	return uint64_t(node) == 0ul;
}

vec3 to_world(Node node, vec3 point) {
	for (int depth = 0; depth < MAX_DEPTH && !is_null(node); depth++) {
		point = node.transform * vec4(point, 1.0);
		node = node.parent;
	}
	return point;
}

void main() {
	uint index = gl_GlobalInvocationID.x;
	if (index >= scene.node_count)
		return;
	Node node = scene.nodes[index];
	Positions positions = node.positions;
	vec3 low = vec3(1e30), high = -low;
	for (uint i = 0; i < node.vertex_count; i++) {
		vec3 point = to_world(node, positions.at[i]);
		low = min(low, point);
		high = max(high, point);
	}
	node.low = low;
	node.high = high;
	if (scene.statistics != 0ul)
		atomicAdd(Statistics(scene.statistics).vertices, node.vertex_count);
}
