"""The journal, undo, the trash, tombstones and transactions on files."""
