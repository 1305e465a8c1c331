"""The formats that have a token a line."""
