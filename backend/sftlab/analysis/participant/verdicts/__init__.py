"""What one participant's posterior says."""
