"""The optional language model, and the checks on its answers."""
