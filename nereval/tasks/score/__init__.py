"""`nereval score`."""
