"""Curators' decisions about images, and the redrawing that follows from them."""
