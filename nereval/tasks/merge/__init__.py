"""`nereval merge`."""
