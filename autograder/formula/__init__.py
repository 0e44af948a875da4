"""Reads typed mathematics and decides equivalence."""
