"""What is believed, on what evidence, and what it replaced."""
