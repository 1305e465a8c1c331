"""A language model's reply, as it was logged. Nothing in one is ever run or repaired."""
