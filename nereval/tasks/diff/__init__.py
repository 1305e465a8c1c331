"""`nereval diff`."""
