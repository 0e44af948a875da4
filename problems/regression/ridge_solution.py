"""The ridge solution."""

from autograder import parts
from problems.optimization._data import real_labels

prerequisites = ["optimization/quadratic_forms"]
difficulty = "medium"
minutes = 25

statement = r"""
The rows of $X$ are the samples, and $\lambda>0$. Ridge regression minimises
$$L(w)=\|Xw-y\|^2+<<[scale]|terms(["\\lambda"])>>\|w\|^2.$$
"""


def givens(draw):
    return {
        "X": draw.matrix(3, 2, between=(-2, 2)),
        "y": draw.vector(3, exclude=[0]),
        "strength": draw.integer(1, 3),
        "scale": draw.choice([0.5, 1, 2, 3]),
    }


minimiser = parts.derivation(
    "Derive the minimiser, starting from $L$ and showing its gradient. $I$ is the identity.",
    symbols={
        "X": "matrix n d",
        "y": "vector n",
        "w": "vector d",
        "I": "identity d",
        "lambda": "positive",
    },
    unknown="w",
    points=3,
)
weights = parts.vector(r"Find it for $X=<<X>>$, $y=<<y>>$ and $\lambda=<<strength>>$.", digits=3)


def cases(draw):
    for X, y, _ in real_labels(draw):
        yield X, y, round(draw.rng.uniform(0.1, 0.9), 2)


@parts.function(cases=cases, points=3)
def ridge_weights(X, y, penalty):
    """Return the w, of shape (d,), that minimises sum((X @ w - y) ** 2) + penalty * sum(w ** 2).

    X has shape (n, d) and y has shape (n,), for any n and d from 1 up. penalty is positive.
    """
