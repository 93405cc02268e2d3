"""A GLSL optimizer that never changes what a shader computes."""
