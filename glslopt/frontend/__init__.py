"""From text to tree: the preprocessor and the grammar."""
