"""Many shaders at once: on any executor, through a cache, and with one name map."""
