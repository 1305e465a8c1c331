"""The one schema of options, and their checked values."""
