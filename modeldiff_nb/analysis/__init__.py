"""The comparisons as plain frozen results, and the questions that a view can ask of the rows."""
