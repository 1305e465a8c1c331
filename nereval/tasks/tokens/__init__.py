"""`nereval tokens`."""
