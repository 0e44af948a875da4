"""Poisson regression as a generalised linear model."""

import numpy as np

from autograder import parts
from problems.optimization._data import real_labels

prerequisites = ["estimation/mle_poisson", "optimization/logistic_step"]
difficulty = "medium"
minutes = 30

STORIES = [
    ("claims on a policy", "years"),
    ("faults in a machine", "months"),
    ("visits to a page", "hours"),
]

statement = r"""
A generalised linear model passes a linear score through a fixed function to get the mean of the
label. Here the label $y$ counts the <<story[0]>> over $t$ <<story[1]>>. Given the features $x$, it
is Poisson:
$$p(y\mid x)=\frac{\mu^ye^{-\mu}}{y!},\qquad\mu=t\,e^{w^\top x}.$$
A sample's loss is $\ell=-\ln p(y\mid x)$. Take
$$w=<<w|decimal>>,\quad x=<<x>>,\quad t=<<exposure>>.$$
"""


def givens(draw):
    w = draw.vector(2, between=(-6, 6), exclude=[0]) / 10
    x = draw.vector(2, between=(-2, 3), exclude=[0])
    draw.require(w.dot(x) != 0, "a score that is not 0")
    exposure, seen = draw.integer(2, 5), draw.integer(2, 7)
    miss = float(exposure) * np.exp(float(w.dot(x))) - float(seen)
    draw.require(abs(miss) > 0.3, "a gradient that rounding the mean does not swamp")
    return {
        "story": list(draw.choice(STORIES)),
        "w": w,
        "x": x,
        "exposure": exposure,
        "seen": seen,
        "feature": draw.integer(1, 2),
        "rise": draw.integer(2, 4),
        "shared": draw.integer(2, 5),
        "length": draw.integer(2, 6),
    }


mean = parts.number(r"Find the expected count.", digits=3)
factor = parts.number(
    r"By what factor is the expected count multiplied if $x_<<feature>>$ rises by <<rise>>?",
    digits=3,
)
grad = parts.vector(
    r"At the original $x$, the count turns out to be <<seen>>. Find $\nabla_w\ell$.",
    digits=3,
    points=2,
)
best_weight = parts.derivation(
    r"""Now take a single feature and a single weight $w$. There are $n$ independent samples, all
    with $x=<<shared>>$ and $t=<<length>>$, whose counts add up to $S>0$. Derive the MLE of $w$.
    Start from the sum of the losses, leaving out any terms free of $w$, and show its
    derivative.""",
    symbols={"w": "real", "n": "positive integer", "S": "positive integer"},
    unknown="w",
    points=3,
)


def cases(draw):
    yield np.array([[1.0, 2.0], [1.0, -1.0]]), np.array([0, 0]), np.array([2.0, 0.5]), np.zeros(2)
    for X, _, w in real_labels(draw):
        t = draw.rng.uniform(0.5, 4, size=len(X)).round(1)
        yield X, draw.rng.poisson(3 * t), t, w / 2
    yield np.array([[1.0], [2.0]]), np.array([30, 900]), np.array([1.5, 2.0]), np.array([3.0])


@parts.function(cases=cases, points=3)
def poisson_objective(X, y, t, w):
    """Return (the MEAN loss of the n samples, its gradient with respect to w).

    The loss is the whole of -ln p(y | x), with no term left out. X has shape (n, d),
    with a sample in each row. The counts y and the positive times t have shape (n,),
    and w and the gradient have shape (d,). A count may be anything from 0 to 1,000,
    so its factorial may be too big for a float; math.lgamma can help.
    """
