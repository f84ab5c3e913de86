"""Deciding what a night has to do, by comparing a scan of the archive with the catalogue."""
