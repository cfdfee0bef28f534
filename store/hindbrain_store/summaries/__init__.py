"""Short accounts of sessions, made without a model."""
