"""Each agent's files."""
