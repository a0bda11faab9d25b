"""Everything that is said about a result in words."""
