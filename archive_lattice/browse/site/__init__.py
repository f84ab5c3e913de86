"""The gallery as a read-only static site, which works from a web server or straight from disk."""
