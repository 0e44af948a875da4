"""Covariance, correlation and the variance of a sum."""

import numpy as np

from autograder import parts
from problems.probability._tables import TABLE, draw_table, random_joint

prerequisites = ["probability/joint_table", "probability/expectation"]
difficulty = "medium"
minutes = 25

statement = "The random variables $X$ and $Y$ have this joint distribution.\n" + TABLE


def givens(draw):
    table = draw_table(draw, *draw.choice([(2, 3), (3, 2)]))
    masses, (x, y) = np.array(table), np.indices(table.shape)
    uncorrelated = (masses * x * y).sum() == (masses * x).sum() * (masses * y).sum()
    draw.require(not uncorrelated, "a covariance that is not 0")
    a, b, c = draw.integer(2, 5), *draw.integers(2, between=(-5, 5), exclude=[0])
    return {"table": table, "a": a, "b": b, "c": c}


cov = parts.number(r"Find $\operatorname{Cov}(X,Y)$.", points=2)
correlation = parts.number("Find the correlation coefficient of $X$ and $Y$.", points=2, digits=3)
combined = parts.formula(
    r"""Two other variables $U$ and $V$ have standard deviations $s$ and $t$, and correlation
    coefficient $\rho$. Give $\operatorname{Var}(<<[a, b, c]|terms(["U", "V", ""])>>)$.""",
    symbols={"s": "positive", "t": "positive", "rho": "real"},
    points=2,
)


def cases(draw):
    yield np.array([[0.4, 0.1], [0.2, 0.3]]), np.array([0.0, 2.0]), np.array([-1.0, 3.0])
    yield np.array([[0.0, 0.3], [0.7, 0.0]]), np.array([1.0, 2.0]), np.array([5.0, 9.0])
    for m, k in [(2, 3), (4, 2), (3, 3), (9, 6)]:
        yield random_joint(draw, m, k), draw.rng.normal(2, size=m), draw.rng.normal(-1, 3, size=k)


@parts.function(cases=cases, points=3)
def table_correlation(joint, xs, ys):
    """Return the correlation coefficient of X and Y, as a float.

    joint has shape (m, k), xs has shape (m,) and ys has shape (k,). joint[i, j] is
    P(X = xs[i], Y = ys[j]). Both variables have positive variance.
    """
