"""Conditions on features: the rows that they select, and their words, queries and SQL."""
