"""What GLSL is: types, versions, extensions, built-ins and constant values."""
