"""The trash, and the tombstones that keep forgotten things from returning."""
