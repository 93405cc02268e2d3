"""Whole programs: sources with several stages, and what linked stages let each other drop."""
