"""From tables with named columns, wherever they lie, to the data of a comparison."""
