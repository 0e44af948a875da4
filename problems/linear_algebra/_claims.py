"""Choices whose options are drawn from a longer list."""


def offering(claims):
    """The options of a choice: those of `claims` whose keys are in the given `offered`."""
    return lambda offered: {key: claims[key] for key in offered}
