"""Facts about a typed tree that passes share."""
