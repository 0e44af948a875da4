"""Definiteness, with a witness."""

import numpy as np
import sympy

from autograder import Form, expect, parts
from problems.linear_algebra._draws import with_eigenvalues

prerequisites = ["linear_algebra/eigendecomposition"]
difficulty = "medium"
minutes = 20

KINDS = {
    (1, 1): "Positive definite",
    (0, 1): "Positive semidefinite, but not definite",
    (-1, -1): "Negative definite",
    (-1, 0): "Negative semidefinite, but not definite",
    (-1, 1): "Indefinite",
}

statement = r"""
A symmetric matrix $S$ is positive definite if $x^\top Sx>0$ for every non-zero $x$, and positive
semidefinite if $x^\top Sx\ge0$ for every $x$. The negative kinds reverse the inequalities. It is
indefinite if $x^\top Sx$ takes both signs. Let
$$P=<<P>>,\quad M=<<M>>.$$
"""


def givens(draw):
    a, c = draw.integers(2, (1, 9))
    b = draw.choice([-1, 1]) * (sympy.floor(sympy.sqrt(a * c)) + 1)
    draw.require(a + c >= 2 * abs(b), "no witness as plain as (1, 1) or (1, -1)")
    L = draw.matrix(2, 2, (-2, 2), exclude=[0])
    draw.require(L.det() != 0, "a change of basis")
    M = L * sympy.diag(*draw.choice(KINDS)) * L.T
    draw.require(0 not in M, "a matrix with no zero entry")
    return {
        "P": sympy.Matrix([[a, b], [b, c]]),
        "M": M,
        "corner": draw.integer(2, 9),
        "side": draw.integer(-7, 7, exclude=[-1, 0, 1]),
    }


quadratic = parts.formula(
    r"Expand $x^\top Px$ as a polynomial in the entries of $x=(x_1,x_2)^\top$.",
    symbols={"x_1": "real", "x_2": "real"},
    form=Form(expanded=True),
)
witness = parts.vector(r"Give a vector $x$ with $x^\top Px<0$.", points=2)
kind = parts.choice("What kind of matrix is $M$?", KINDS, shuffle=False)
threshold = parts.number(
    r"""Find the least $t$ for which
    $\begin{bmatrix}<<corner>> & <<side>>\\ <<side>> & t\end{bmatrix}$ is positive semidefinite."""
)


def cases(draw):
    yield (np.array([[1.0, 3.0], [3.0, 8.0]]),)
    for values in [[5, -0.1], [-2], [9, 4, -0.01], [-1, -3, 0], [50, 40, 9, 8, 7, 5, 0, -0.02]]:
        yield (with_eigenvalues(draw, values),)


def is_negative_direction(x, S):
    x = np.ravel(x)
    expect(x @ S @ x < -1e-12 * (x @ x), "x @ S @ x is not negative.")


@parts.function(cases=cases, judge=is_negative_direction, points=2)
def negative_direction(S):
    """Return any x of shape (d,) with x @ S @ x < 0, by more than rounding error.

    S is a symmetric array of shape (d, d), with d >= 1, and is not positive semidefinite. Such
    directions may be too rare to find by guessing.
    """
