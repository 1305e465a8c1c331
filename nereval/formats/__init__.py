"""Files and in-memory objects to `Annotations`, and back."""
