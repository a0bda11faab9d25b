"""How well a model fits: its checks, and the comparison with a null model."""
