"""The `nereval` command."""
