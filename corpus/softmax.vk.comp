#version 460
// Softmax over rows of 8-bit quantized scores, one workgroup for each row, in half precision.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

const uint32_t GROUP = 16;
const uint32_t BLOCK = 4;

layout(local_size_x = GROUP) in;

// The bytes can only be stored: no extension for 8-bit arithmetic is enabled.
struct Quantized {
	float16_t scale;
	int8_t scores[BLOCK];
};

layout(set = 0, binding = 0) readonly buffer Scores { Quantized blocks[]; };
layout(set = 0, binding = 1) writeonly buffer Weights { f16vec4 weights[]; };
layout(push_constant) uniform Settings {
	float temperature;
	uint32_t unused_seed;
} settings;

shared float16_t partial[GROUP];

f16vec4 dequantize(uint32_t index) {
	f16vec4 scores;
	for (uint32_t i = 0; i < BLOCK; i++)
		scores[i] = float16_t(int(blocks[index].scores[i]));
	return scores * blocks[index].scale * (1.0hf / 128.0hf);
}

float16_t largest(f16vec4 v) {
	return max(max(v.x, v.y), max(v.z, v.w));
}

float16_t reduce(float16_t own, bool sums) {
	uint32_t lane = gl_LocalInvocationID.x;
	partial[lane] = own;
	barrier();
	for (uint32_t reach = GROUP / 2; reach > 0; reach >>= 1) {
		if (lane < reach) {
			float16_t other = partial[lane + reach];
			partial[lane] = sums ? partial[lane] + other : max(partial[lane], other);
		}
		barrier();
	}
	float16_t result = partial[0];
	barrier();
	return result;
}

void main() {
	uint32_t index = gl_WorkGroupID.x * GROUP + gl_LocalInvocationID.x;
	f16vec4 scores = dequantize(index) * float16_t(settings.temperature);
	f16vec4 powers = exp(scores - reduce(largest(scores), false));
	weights[index] = powers / reduce(dot(powers, f16vec4(1.0)), true);
}
