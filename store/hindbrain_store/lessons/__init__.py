"""What went wrong before and what mended it; and solutions, patterns and decisions that were recorded."""
