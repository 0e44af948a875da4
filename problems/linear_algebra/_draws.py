"""Matrices with a planted structure, for givens and for cases."""

import numpy as np
import sympy

_ORTHOGONAL = {
    2: sympy.Matrix([[3, 4], [4, -3]]) / 5,
    3: sympy.Matrix([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3,
    4: sympy.Matrix([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]]) / 2,
}


def orthogonal(draw, size):
    """An orthogonal matrix of size 2, 3 or 4, with small fractions as entries."""
    rows, columns = (draw.rng.permutation(size).tolist() for _ in range(2))
    left, right = (sympy.diag(*draw.integers(size, (-1, 1), exclude=[0])) for _ in range(2))
    return left * _ORTHOGONAL[size].extract(rows, columns) * right


def descending(draw, count, high):
    """Different whole numbers from 1 to high, largest first."""
    return sorted(draw.sample(range(1, high + 1), count), reverse=True)


def whole(draw, *shape):
    """A float array of small whole numbers, none of them 0."""
    return draw.rng.integers(1, 6, size=shape) * draw.rng.choice([-1.0, 1.0], size=shape)


def _orthonormal(draw, rows, columns):
    return np.linalg.qr(draw.rng.normal(size=(rows, columns)))[0]


def with_singular_values(draw, n, d, values):
    """An array of shape (n, d). Its other singular values are 0."""
    return _orthonormal(draw, n, len(values)) * values @ _orthonormal(draw, d, len(values)).T


def with_eigenvalues(draw, values):
    """An exactly symmetric array."""
    Q = _orthonormal(draw, len(values), len(values))
    A = Q * values @ Q.T
    return (A + A.T) / 2
