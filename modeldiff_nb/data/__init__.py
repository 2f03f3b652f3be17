"""Where user input enters: it is validated and normalised here, once."""
