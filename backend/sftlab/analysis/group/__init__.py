"""What the participants say together."""
