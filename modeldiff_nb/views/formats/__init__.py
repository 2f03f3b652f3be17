"""A document, and its text, Markdown and HTML."""
