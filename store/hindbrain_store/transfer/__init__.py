"""Import, export, merge and recovery."""
