"""Passes that only warn."""
