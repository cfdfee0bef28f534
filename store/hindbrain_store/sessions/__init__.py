"""Reading recorded sessions back."""
