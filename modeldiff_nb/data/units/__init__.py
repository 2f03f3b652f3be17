"""Which rows depend on each other, and their split."""
