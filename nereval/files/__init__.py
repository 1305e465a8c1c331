"""Bytes to text and back: opening, decompression, JSON, delimited text and atomic writes."""
