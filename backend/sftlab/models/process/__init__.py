"""Process models: what each channel decides and when, and how an architecture makes a response of that."""
