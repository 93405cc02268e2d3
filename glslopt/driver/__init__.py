"""What runs the passes: the scheduler, the levels, the minifier, linking and batches."""
