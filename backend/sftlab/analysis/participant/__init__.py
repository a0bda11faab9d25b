"""What is found from one participant's trials alone."""
