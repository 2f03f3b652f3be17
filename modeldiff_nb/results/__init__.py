"""The objects users hold: a plain result joined to its views."""
