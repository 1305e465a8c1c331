"""`nereval report`."""
