"""Solving linear systems."""

import numpy as np
import sympy

from autograder import parts
from problems.linear_algebra._draws import with_singular_values

prerequisites = ["linear_algebra/matrix_products"]
difficulty = "medium"
minutes = 25

statement = "Every unknown is a real number."


def givens(draw):
    A, x = draw.matrix(2, 2, (-6, 6), exclude=[0]), draw.vector(2, (-6, 6), exclude=[0])
    draw.require(A.det() != 0, "one solution")
    rows = draw.matrix(2, 4, (-3, 3))
    draw.require(rows[:, :3].rank() == 2, "two independent equations")
    last = draw.matrix(1, 2, (-2, 2), exclude=[0]) * rows
    last[draw.choice([2, 3])] += draw.choice([-1, 0, 1])
    p, q, r = draw.integers(3, (-5, 5), exclude=[0])
    return {
        "A": A,
        "b": A * x,
        "system": sympy.Matrix(draw.shuffle(rows.col_join(last).tolist())),
        "p": p,
        "q": q,
        "r": r,
        "unknown": draw.choice([1, 2]),
    }


solution = parts.vector(
    r"""Find $(x_1,x_2)$, given that $<<A.row(0)|terms(["x_1", "x_2"])>>=<<b[0]>>$ and
    $<<A.row(1)|terms(["x_1", "x_2"])>>=<<b[1]>>$.""",
    points=2,
)
how_many = parts.choice(
    r"How many solutions does $<<system.extract([0, 1, 2], [0, 1, 2])>>x=<<system.col(3)>>$ have?",
    {"none": "None", "one": "Exactly one", "many": "Infinitely many"},
)
parametric = parts.formula(
    r"""Let $tx_1<<[p]|terms(["x_2"])|signed>>=<<r>>$ and $<<[q, 1]|terms(["x_1", "x_2"])>>=s$. Give
    $x_<<unknown>>$ in terms of $s$ and $t$, for those $t$ at which the solution is unique.""",
    symbols={"s": "real", "t": "real"},
    points=2,
)


def ordinary(draw):
    yield np.array([[4.0, -5.0], [-2.0, 3.0]]), np.array([-13.0, 9.0])
    for d in [1, 3, 4, 12]:
        A = with_singular_values(draw, d, d, draw.rng.uniform(1, 5, size=d))
        yield A, draw.rng.normal(size=d)


def awkward(draw):
    for corner, below in [(0, 2), (1e-18, -3)]:
        yield np.array([[corner, 1.0], [below, 1.0]]), draw.rng.uniform(1, 2, size=2) * [1, 3]
    yield np.array([[1.0, 2.0, 1.0], [2.0, 4.0, 5.0], [1.0, 3.0, 1.0]]), draw.rng.normal(size=3)
    yield np.array([[1.0, 9.0, 1.0], [0.0, 0.0, 5.0], [0.0, 3.0, 1.0]]), draw.rng.normal(size=3)


@parts.function(
    cases=[parts.group("ordinary", ordinary, points=2), parts.group("pivots", awkward, points=2)],
    forbid=["np.linalg"],
    only=["numpy"],
    no_mutation=True,
)
def eliminate(A, b):
    """Return the x of shape (d,) with A @ x = b, for example by Gaussian elimination.

    A is a well-conditioned float array of shape (d, d), with 1 <= d <= 12, and b has shape (d,).
    An entry on the diagonal may be 0 or tiny (1e-18), at the start or midway, and the result
    must still be accurate.
    """
