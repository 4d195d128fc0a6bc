"""Word lists, vectors and character n-grams."""
