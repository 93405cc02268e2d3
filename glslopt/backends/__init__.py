"""From tree to output."""
