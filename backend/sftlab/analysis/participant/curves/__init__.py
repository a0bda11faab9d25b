"""Curves with bands, from the posterior or straight from the trials."""
