"""The pipelines that turn checked input into reports."""
