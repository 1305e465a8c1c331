"""One module a question. Each returns a result model and prints nothing."""
