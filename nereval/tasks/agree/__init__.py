"""`nereval agree`."""
