"""The objects that users hold, and their saved form."""
