"""What the owner keeps asking for, offered as rules."""
