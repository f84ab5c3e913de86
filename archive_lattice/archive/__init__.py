"""Where the masters are: their paths, and listing and fetching them. Nothing here writes to the archive."""
