"""Readers' batches, validated and gathered into one input."""
