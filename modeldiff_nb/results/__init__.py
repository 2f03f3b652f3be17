"""The objects that users hold: a plain result joined to its views."""
