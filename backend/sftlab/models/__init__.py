"""The hazard models. Inside this layer every time is in seconds."""
