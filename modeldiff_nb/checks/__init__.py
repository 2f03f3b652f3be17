"""Saved checks: suites as plain data, and their evaluation on fresh rows."""
