"""Saved checks and their evaluation."""
