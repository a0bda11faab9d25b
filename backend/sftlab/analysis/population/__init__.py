"""Statistics over people, which know nothing of SFT."""
