"""What `glslopt serve` answers, for bundlers, editors and the page."""
