"""Repeated discovery, and the regions that recur in it."""
