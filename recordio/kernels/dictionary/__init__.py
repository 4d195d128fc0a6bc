"""vibrato's models, and the dictionary files made from them."""
