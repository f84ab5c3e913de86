"""The archive's own records: reading them, matching their rows to images, and the scale that they give."""
