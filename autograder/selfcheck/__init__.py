"""Checks a student's own module against a paper."""
