"""Passes that make a shader's text shorter."""
