"""Set measures as SQL, for data that is too large for Python sets."""
