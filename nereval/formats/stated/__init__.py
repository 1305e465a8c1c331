"""Reading records under a layout that the user has stated. Nothing here guesses."""
