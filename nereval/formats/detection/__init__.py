"""What a record is and which key holds which field, where the user has not said. It takes no new guess."""
