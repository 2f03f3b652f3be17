"""Results as plain data, without their views."""
