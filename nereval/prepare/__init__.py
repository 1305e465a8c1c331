"""From corpora as they were read to spans that can be compared."""
