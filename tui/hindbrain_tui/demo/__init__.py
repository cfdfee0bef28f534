"""An invented history, fed through the real import."""
