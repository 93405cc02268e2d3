"""What pass authors build on."""
