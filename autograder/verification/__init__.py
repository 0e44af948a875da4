"""Proves a problem right and fair, through the real marker."""
