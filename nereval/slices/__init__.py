"""Slices: which group each span belongs to, for `score`, `compare` and the page."""
