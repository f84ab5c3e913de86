"""A `Master` for each format. Each has one decoder that judges the file, and whose verdict is final."""
