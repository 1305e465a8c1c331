"""Resampling, ranking and agreement, on counts."""
