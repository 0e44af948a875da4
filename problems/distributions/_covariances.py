"""Random covariance matrices, for cases."""

import numpy as np


def random_covariance(draw, d):
    root = draw.rng.normal(size=(d, d))
    return root @ root.T / d + 0.5 * np.eye(d)
