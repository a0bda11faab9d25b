"""The result page, online and as one file."""
