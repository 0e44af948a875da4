"""Training logistic regression with a penalty."""

import numpy as np

from autograder import parts
from problems.optimization._data import binary_labels, extreme_logits

prerequisites = ["optimization/logistic_step", "regression/cross_entropy"]
difficulty = "medium"
minutes = 25

statement = r"""
The rows of $X$ are the samples $x_i$, and each label $y_i$ is 0 or 1. With
$p_i=1/(1+e^{-x_i^\top w})$, the cross-entropy is
$L(w)=-\frac1n\sum_i\left(y_i\ln p_i+(1-y_i)\ln(1-p_i)\right)$. Training minimises
$J(w)=L(w)+\lambda\|w\|^2$, where $\lambda\ge0$ and every weight is penalised.
"""


def ordinary(draw):
    # Progress is so slow here that any test of convergence would stop at once.
    yield np.array([[1e-9], [-3e-9]]), np.array([1, 0]), np.zeros(1), 0.0, 0.5, 20
    for (X, y, w), steps in zip(binary_labels(draw), [1, 2, 3, 0, 1, 25], strict=True):
        yield X, y, w, round(draw.rng.uniform(0.02, 0.1), 2), 0.1, steps


def extreme(draw):
    for (X, y, w), steps in zip(extreme_logits(draw), [1, 0], strict=True):
        yield X, y, w, 0.05, 0.001, steps


@parts.function(
    cases=[
        parts.group("ordinary", ordinary, points=3),
        parts.group("extreme logits", extreme, points=2),
    ]
)
def train_logistic(X, y, w, penalty, eta, steps):
    """From w, take `steps` (0 or more) gradient steps of size eta on J.

    Return (final w, L at the final w). Take every step, however little it changes.
    penalty is lambda. X has shape (n, d), y has shape (n,) and w has shape (d,), for
    any n and d from 1 up. The result must be accurate for logits as large as ±2000.
    """
