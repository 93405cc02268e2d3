"""Passes that work on the lanes of vectors and matrices."""
