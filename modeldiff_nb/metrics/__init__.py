"""One object for each metric. Other layers ask it, and never test its name."""
