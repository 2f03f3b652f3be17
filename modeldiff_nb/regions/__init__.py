"""Conditions, and the search that finds and judges regions."""
