"""What a designer asks of a pattern: its layout, symmetry, colours and likeness, a thumbnail and a tile."""
