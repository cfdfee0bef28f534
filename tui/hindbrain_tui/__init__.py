"""What a person talks to: the app and the command line. Nothing here is a public API."""
