"""The Textual app: one list and one document pane, which the tabs fill in turn."""
