"""The papers' evaluations, on any labelled folder. Run by scripts/evaluate; not part of the wheel."""
