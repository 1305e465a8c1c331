"""The values that every other layer passes around. Nothing here reads a file or knows a measure."""
