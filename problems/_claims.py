"""Choices among claims, of which each variant offers a few: those in the given `offered`."""

from autograder import parts


def offering(claims):
    return lambda offered: {key: claims[key] for key in offered}


def select_among(claims, prompt="Select every true statement."):
    return parts.choice(prompt, offering(claims), several=True, points=2)
