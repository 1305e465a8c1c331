"""`nereval compare`."""
