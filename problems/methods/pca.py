"""Principal component analysis."""

import numpy as np
import sympy

from autograder import expect_close, parts

prerequisites = ["linear_algebra/eigendecomposition"]
difficulty = "medium"
minutes = 25

# Each pair has sums of 0 and is orthogonal, so it can serve as the scores on two components.
SCORES = [
    ([1, 1, -1, -1], [1, -1, 1, -1]),
    ([2, -2, 0, 0], [0, 0, 1, -1]),
    ([2, -1, -1, 0], [0, 1, -1, 0]),
    ([3, -1, -1, -1], [0, 1, -1, 0]),
]

statement = r"""
The rows of $X=<<X>>$ are four samples. Their covariance matrix is
$C=\frac1{<<divisor>>}\sum_i(x_i-\bar x)(x_i-\bar x)^\top$, where $\bar x$ is their mean.
"""


def givens(draw):
    p, q = draw.choice([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)])
    q *= draw.choice([-1, 1])
    major, minor = draw.choice(SCORES)
    stretch = draw.choice([1, 2, 3] if max(major) < 3 and abs(p * q) < 3 else [1, 2])
    draw.require(stretch * max(major) > 1, "one direction of greatest variance")
    scores = sympy.Matrix(
        draw.shuffle([[stretch * a, b] for a, b in zip(major, minor, strict=True)])
    )
    centre = draw.matrix(1, 2, between=(-3, 4), exclude=[0])
    return {
        "X": scores @ sympy.Matrix([[p, q], [-q, p]]) + sympy.ones(4, 1) @ centre,
        "divisor": draw.choice([3, 4]),
        "kept": draw.choice([True, False]),
    }


covariance = parts.matrix("Find $C$.", points=2)
direction = parts.vector(
    "Give a non-zero vector along the first principal direction. It may have any length.", points=2
)
share = parts.number(
    """Project the samples onto that direction. What fraction of their total variance is
    <<"kept" if kept else "lost">>?"""
)


def cases(draw):
    yield np.array([[5.0, 1.0], [7.0, 2.0], [9.0, 0.0], [3.0, 1.0]]), 1
    for n, d, k in [(2, 3, 1), (5, 1, 1), (6, 3, 2), (4, 4, 2), (5, 9, 3), (60, 5, 5)]:
        yield draw.rng.normal(size=(n, d)) + draw.rng.uniform(2, 5, size=d), k


def are_principal(result, X, k):
    V, centred = np.array(result), X - X.mean(axis=0)
    expect_close(V @ V.T, np.eye(k), "The rows are not orthonormal.")
    best = np.linalg.svd(centred, compute_uv=False)[:k]
    reached = np.linalg.norm(centred @ V.T, axis=0)
    expect_close(reached, best, "The rows are not the directions of greatest variance, in order.")


@parts.function(cases=cases, judge=are_principal, points=3, only=["numpy"])
def principal_directions(X, k):
    """Return the first k principal directions of X, as the rows of a (k, d) array.

    X has shape (n, d), with samples as rows, and is not centred. Do not rescale its columns.
    1 <= k <= min(n - 1, d). Give orthonormal rows, in order of falling variance; signs are free.
    """
