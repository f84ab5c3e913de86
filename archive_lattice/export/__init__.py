"""What leaves the catalogue: tables, thumbnails, tiles and IIIF, and one safe way to write a folder."""
