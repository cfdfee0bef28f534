"""Finding and reading the files that other programs write."""
