"""Measuring a slice of rows, and validating frozen rules."""
