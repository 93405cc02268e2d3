"""Passes that work on values and the variables that hold them."""
