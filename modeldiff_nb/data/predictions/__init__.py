"""Models' outputs and class labels, and their scoring."""
