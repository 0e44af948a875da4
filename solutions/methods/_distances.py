"""Distances between two sets of points."""


def squared_distances(A, B):
    """Entry (i, j) is the squared Euclidean distance from row i of A to row j of B."""
    return ((A[:, None] - B) ** 2).sum(axis=2)
