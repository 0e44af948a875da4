"""Probabilities that are kept as logarithms."""

import numpy as np


def normalised(logs):
    """Rows of probabilities that add up to 1, from their logarithms less any constant."""
    return np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
