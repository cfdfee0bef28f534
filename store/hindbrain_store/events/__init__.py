"""Sessions and their events: how they are filtered, stored once, and read back."""
