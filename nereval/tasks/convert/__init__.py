"""`nereval convert`."""
