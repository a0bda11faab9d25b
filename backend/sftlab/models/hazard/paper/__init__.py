"""The piecewise-exponential model of Houpt et al. (2016)."""
