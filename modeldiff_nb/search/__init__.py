"""Finding rules on the discovery rows. Nothing here reads a validation row."""
