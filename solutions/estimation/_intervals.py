"""Intervals from the printed quantiles."""

from statistics import NormalDist

import sympy

from problems.estimation._tables import NORMAL, STUDENT


def quantile(q, degrees=None):
    """The table's entry: Gaussian, or Student's t."""
    row = NORMAL.values() if degrees is None else STUDENT[degrees]
    return sympy.Rational(str(dict(zip(map(sympy.Rational, NORMAL), row, strict=True))[q]))


def around(centre, multiple, variance):
    return [centre + sign * multiple * sympy.sqrt(variance) for sign in (-1, 1)]


def gaussian_cut(level):
    """For proofs: the upper end of the central mass, from the cdf, rounded as the table is."""
    return sympy.Rational(f"{-NormalDist().inv_cdf(float(1 - level) / 2):.3f}")


def within(cut, centre, variance):
    """For proofs: where the standardised distance from the centre reaches the cut."""
    u = sympy.Dummy()
    return sorted(sympy.roots(sympy.Poly((u - centre) ** 2 / variance - cut**2, u)))
