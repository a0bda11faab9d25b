"""Simulated participants whose curves are known."""
