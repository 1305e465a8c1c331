"""Layouts: small TOML files of paths that say where the annotations are in a file of records."""
