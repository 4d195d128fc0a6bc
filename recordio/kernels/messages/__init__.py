"""Sentences and Examples to and from tables, and what an index needs of them."""
