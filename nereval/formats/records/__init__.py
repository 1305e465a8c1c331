"""The formats whose spans and documents are records with named fields."""
