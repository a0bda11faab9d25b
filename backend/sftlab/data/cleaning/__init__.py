"""Which trials are removed, and the checks on those that are left."""
