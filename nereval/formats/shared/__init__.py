"""What all formats may use: the batch that a reader yields, the vocabulary, and helpers for values."""
