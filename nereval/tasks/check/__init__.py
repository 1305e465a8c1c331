"""`nereval check`."""
