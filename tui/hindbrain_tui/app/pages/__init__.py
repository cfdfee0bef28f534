"""What the right-hand pane shows for each kind of record."""
