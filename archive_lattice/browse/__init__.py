"""The gallery: a page with no build step, its server, and its export as a static site."""
