"""The explorer in Python: its contract with the front end, its answers, and the widget."""
