"""The hazard models: a cell's RTs in, and draws of its distribution out."""
