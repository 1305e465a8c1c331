"""What counts as a match."""
