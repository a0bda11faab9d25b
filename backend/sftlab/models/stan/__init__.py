"""Installing, compiling and running Stan, and judging its convergence."""
