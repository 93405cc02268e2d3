"""Finds where 16 bits harm a shader and where they would not, by running it both ways."""
