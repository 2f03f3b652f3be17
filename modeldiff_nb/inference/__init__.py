"""Measuring a slice of rows, validating frozen rules, and repeating discovery."""
