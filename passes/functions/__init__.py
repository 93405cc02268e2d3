"""Passes that work across functions."""
