"""Assignments, issuing, rosters, intake, the store, policies and statistics."""
