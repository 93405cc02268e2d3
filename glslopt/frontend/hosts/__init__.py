"""What the programs that run a shader put around its text, and what they read in it."""
