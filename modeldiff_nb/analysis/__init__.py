"""The comparisons as plain frozen results, and the questions a view can ask."""
