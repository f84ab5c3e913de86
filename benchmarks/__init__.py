"""Measurements of speed and memory, run by scripts/benchmark. They need Linux."""
