"""The one way in. Hooks run this code, so it imports no typing, dataclasses or pathlib."""
