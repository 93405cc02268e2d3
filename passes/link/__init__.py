"""Passes that need more than one stage, or values from the host."""
