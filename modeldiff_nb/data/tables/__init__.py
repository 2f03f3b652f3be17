"""Tables and vectors in memory, from whatever the user holds."""
