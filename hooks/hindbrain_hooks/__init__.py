"""What the agent talks to: the hook and its installer. Nothing here is a public API."""
