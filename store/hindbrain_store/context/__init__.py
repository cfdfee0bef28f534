"""What the agent is told. Hooks run most of this, so those modules import no typing, dataclasses or pathlib."""
