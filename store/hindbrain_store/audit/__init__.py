"""Proposals to make memory smaller, and a person's decisions on them."""
