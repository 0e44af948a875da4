"""Loads and calls student code, in a sandbox."""
