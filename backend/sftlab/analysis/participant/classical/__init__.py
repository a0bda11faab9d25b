"""The classical tests, and what they amount to."""
