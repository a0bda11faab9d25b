"""The smooth hierarchical hazard model, which is the default."""
