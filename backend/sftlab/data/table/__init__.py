"""The participant table, from its file to factors and covariates."""
