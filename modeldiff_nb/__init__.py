"""Compare two models row by row, and find where the new one got worse."""
