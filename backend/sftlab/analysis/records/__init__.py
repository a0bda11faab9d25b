"""What an analysis finds, as typed records that hold no sentence."""
