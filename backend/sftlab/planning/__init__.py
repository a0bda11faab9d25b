"""Simulated studies: the planner and the demos."""
