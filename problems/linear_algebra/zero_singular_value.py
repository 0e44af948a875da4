"""What a zero singular value does to predictions."""

import numpy as np

from autograder import parts
from problems._claims import offering
from problems.linear_algebra._draws import descending, orthogonal, with_singular_values

prerequisites = ["linear_algebra/svd_factors"]
difficulty = "medium"
minutes = 25

CLAIMS = {
    "train": "Adding $5v_3$ to $w$ leaves every training prediction unchanged.",
    "test": "Adding $5v_3$ to $w$ leaves the prediction unchanged at every possible new input.",
    "second": "Adding $5v_2$ to $w$ leaves every training prediction unchanged.",
    "invertible": r"$X^\top X$ is invertible.",
    "ridge": r"$X^\top X+I$ is invertible.",
    "unique": r"For all targets $y$, exactly one $z$ minimises $\|Xz-y\|$.",
    "rows": "Every row of $X$ is orthogonal to $v_3$.",
    "columns": "The columns of $X$ are linearly dependent.",
}

statement = r"""
A linear model predicts $x^\top w$ at an input $x$. Its <<n>> training inputs are the rows of $X$,
so its training predictions are $Xw$. The singular values of $X$ are $\sigma_1=<<sigma[0]>>$,
$\sigma_2=<<sigma[1]>>$ and $\sigma_3=0$, with the right singular vectors
$$v_1=\frac13<<3*V.col(0)>>,\quad v_2=\frac13<<3*V.col(1)>>,\quad v_3=\frac13<<3*V.col(2)>>.$$
Let $w=<<w>>$.
"""


def givens(draw):
    V, w = orthogonal(draw, 3), draw.vector(3, (-6, 6))
    along = V.T * w
    draw.require(0 not in along and along[0].is_Integer, "whole, non-zero coordinates")
    return {
        "n": draw.integer(4, 9),
        "sigma": descending(draw, 2, 6),
        "V": V,
        "w": w,
        "offered": draw.sample(CLAIMS, 4),
    }


coordinates = parts.vector("Find $(a_1,a_2,a_3)$ with $w=a_1v_1+a_2v_2+a_3v_3$.")
size = parts.number(r"Find $\|Xw\|_2^2$.")
shortest = parts.vector(
    r"Find the weights of least $\ell_2$ norm that make the same training predictions as $w$.",
    points=2,
)
consequences = parts.choice("Which of these are true?", offering(CLAIMS), several=True, points=2)


def cases(draw):
    yield np.array([[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]), np.array([3.0, -1.0])
    yield np.zeros((2, 3)), np.array([1.0, 2.0, 3.0])
    for n, d, values in [(4, 3, [3, 0.02]), (2, 5, [4, 1]), (3, 2, [2, 1]), (20, 6, [9, 5, 1])]:
        yield with_singular_values(draw, n, d, values), draw.rng.normal(size=d)


@parts.function(cases=cases, points=3, atol=1e-9)
def shortest_equivalent(X, w):
    """Return the weights z of shape (d,) and least l2 norm for which X @ z equals X @ w.

    X has shape (n, d), for any n and d from 1 up, and w has shape (d,). Each singular value of X is
    either between 0.01 and 100, or below 1e-12: rounding noise, which counts as 0.
    """
