"""`nereval errors`."""
