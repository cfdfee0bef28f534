"""One view a tab: which ids it lists, and how a row looks."""
