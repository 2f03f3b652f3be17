"""Text, Markdown, HTML, charts and the explorer."""
