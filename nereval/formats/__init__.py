"""Files and in-memory objects to a `Corpus`, and back."""
