"""`nereval inspect`."""
