"""Data sets for the cases of linear models."""

import numpy as np

SIZES = [(3, 2), (5, 1), (1, 3), (3, 3), (2, 5), (40, 6)]


def real_labels(draw, sizes=SIZES):
    """Yield (X, y, w) for tall, square and wide X."""
    for n, d in sizes:
        yield tuple(draw.rng.normal(size=size).round(2) for size in [(n, d), n, d])


def binary_labels(draw, sizes=SIZES):
    for X, y, w in real_labels(draw, sizes):
        yield X, draw.rng.permutation(len(y)) % 2, w


def extreme_logits(draw):
    """Yield (X, y, w) with logits near ±100 or ±1000, each side rightly and wrongly labelled."""
    for size in [100, 1000]:
        X = np.column_stack([[size, size, -size, -size, 0], draw.rng.normal(size=5).round(2)])
        yield X, np.array([0, 1, 1, 0, 1]), draw.rng.uniform(0.9, 1.1, size=2).round(2)
