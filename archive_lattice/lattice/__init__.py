"""Rigid lattices by model comparison, after Han & McKenna. Arrays in, frozen dataclasses out."""
