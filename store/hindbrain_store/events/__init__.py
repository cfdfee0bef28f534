"""The record type, the gate, the writer, the spool and sessions."""
