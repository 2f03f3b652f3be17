"""Text, Markdown, HTML, charts and the explorer. Only `charts` and `widget` import their libraries."""
