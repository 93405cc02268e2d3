"""GLSL text: one printer in two styles, and the naming for each."""
