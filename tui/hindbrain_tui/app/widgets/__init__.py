"""The app's widgets. They draw only the lines in sight, and know nothing of the store."""
