"""Eigenvalues by routes that use no numerical library, for proofs."""

import sympy


def eigenvalues_of(S):
    """A rational symmetric matrix's eigenvalues to 20 figures, largest first, with repeats."""
    scale = max(map(abs, S)) or 1
    roots = (S / scale).charpoly().intervals(eps=sympy.Rational(1, 10**24), fast=True)
    values = [scale * (low + high) / 2 for (low, high), count in roots for _ in range(count)]
    return sorted(values, reverse=True)


def singular_values_of(X):
    gram = X.T * X if X.rows >= X.cols else X * X.T
    return [sympy.sqrt(sympy.Float(value, 30)) for value in eigenvalues_of(gram)]


def principal_axes(S):
    """The rotation that makes a symmetric 2 by 2 matrix diagonal, larger eigenvalue first."""
    across, along = sympy.N(2 * S[0, 1], 30), sympy.N(S[0, 0] - S[1, 1], 30)
    angle = sympy.N(sympy.atan2(across, along), 30) / 2 if across or along else 0
    cosine, sine = sympy.cos(angle), sympy.sin(angle)
    return sympy.Matrix([[cosine, -sine], [sine, cosine]])
