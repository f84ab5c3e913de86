"""How images relate to each other: copies of a picture, views of an object, and colourways of a design."""
