"""Text, Markdown, HTML, charts and the explorer. The last two are imported on first use."""
