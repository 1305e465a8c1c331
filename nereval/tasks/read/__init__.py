"""`read`: one input as a `Corpus`."""
