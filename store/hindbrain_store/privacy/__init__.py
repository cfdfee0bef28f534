"""What may not be stored: private spans, private turns and secrets."""
