"""Turns a student's values and a key into a result."""
