"""`nereval benchmark`."""
