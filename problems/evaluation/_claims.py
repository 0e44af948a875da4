"""A choice among statements, of which each variant offers a few."""

from autograder import parts


def select_among(claims, prompt="Select every true statement."):
    """The given `offered` lists the keys of `claims` that this variant shows."""
    return parts.choice(
        prompt, lambda offered: {key: claims[key] for key in offered}, several=True, points=2
    )
