"""What a designer asks of a pattern: layout, symmetry, colours, its like, a thumbnail and a tile."""
