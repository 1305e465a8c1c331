"""A module for each format, with how to recognise, read and write it."""
