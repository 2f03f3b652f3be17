"""Descriptive figures that a user asks for after a comparison."""
