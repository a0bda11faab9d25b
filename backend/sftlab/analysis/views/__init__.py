"""What is computed from a finished result when it is asked for."""
