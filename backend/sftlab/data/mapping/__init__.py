"""What a design says that the text of each row means."""
