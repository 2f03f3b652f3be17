"""Strict JSON, safe writing, and the migration of older files."""
