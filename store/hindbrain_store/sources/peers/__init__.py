"""The databases of other memory tools."""
