"""What leaves the catalogue: tables and thumbnails, and one safe way to write into a user's folder."""
