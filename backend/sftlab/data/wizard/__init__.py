"""What the import page shows before anything is fitted."""
