"""The syntax tree, its symbols, and the ways to walk and rewrite it."""
