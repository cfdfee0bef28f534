"""What the record says about the work: errors, files, activity and tokens."""
