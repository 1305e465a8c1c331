"""A package a command: `compute.py` is its algorithm and `result.py` its result. Nothing here prints."""
