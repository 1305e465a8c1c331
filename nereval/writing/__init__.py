"""Annotations in a format of the user's choice, or what that format cannot hold."""
