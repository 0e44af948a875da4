"""Predictions of a linear model."""

import numpy as np

from autograder import parts
from problems.optimization._data import real_labels
from problems.regression._scales import SCALES

prerequisites = ["linear_algebra/matrix_products"]
difficulty = "easy"
minutes = 15

STORIES = [
    ("a bakery's sales", "temperature", "rainfall"),
    ("a field's yield", "sunshine", "soil moisture"),
    ("a train's delay", "passenger load", "wind speed"),
]

statement = r"""
A linear model predicts <<story[0]>> from <<story[1]>> ($x_1$) and <<story[2]>> ($x_2$). Each
quantity is measured from its usual level. A constant feature supplies the intercept:
$$\hat y=w^\top\phi(x),\qquad \phi(x)=(<<"1,x_1,x_2" if first else "x_1,x_2,1">>)^\top,\qquad
w=(<<w|list>>)^\top.$$

| Sample | $x_1$ | $x_2$ | $y$ |
|---|---|---|---|
<% for i in range(3) %>| <<i + 1>> | $<<X[i, 0]>>$ | $<<X[i, 1]>>$ | $<<y[i]>>$ |
<% endfor %>
"""


def givens(draw):
    X, first = draw.matrix(3, 2, (-3, 4)), draw.choice([True, False])
    w = draw.vector(3, (-4, 4), exclude=[0])
    draw.require(len(set(w)) == 3 and X.rank() == 2, "distinct weights and features")
    slopes, intercept = (w[1:, :], w[0]) if first else (w[:2, :], w[2])
    noise = draw.vector(3, (-4, 4), exclude=[0])
    return {
        "story": draw.choice(STORIES),
        "first": first,
        "X": X,
        "w": w,
        "y": (X * slopes + noise).applyfunc(lambda entry: entry + intercept),
        "factor": SCALES[scale := draw.choice(["half", "mean", "half mean"])],
        "scale": scale,
        "changed": draw.integer(1, 2),
        "stretch": draw.choice([2, 4, 5, 10]),
        "shift": draw.integer(-6, 6, exclude=[0]),
    }


predictions = parts.vector(r"Find the predictions $(\hat y_1,\hat y_2,\hat y_3)$ for the samples.")
loss = parts.number(
    r"Find the loss $<<factor>>\sum_{i=1}^n(\hat y_i-y_i)^2$ on these $n=3$ samples."
)
converted = parts.vector(
    r"""A new instrument reports $<<stretch>>x_<<changed>> <<shift|signed>>$ where the old one
    reported $x_<<changed>>$, and its reading takes that place in $\phi$. Find the three weights, in
    the order of $\phi$, that leave every prediction as it was.""",
    points=2,
)


def cases(draw):
    for X, _, w in real_labels(draw):
        yield X, np.append(w, round(draw.rng.uniform(1, 3), 2))
    yield np.array([[1, 2], [0, -3], [4, 1]]), np.array([0.5, -1.25, 2.0])


@parts.function(cases=cases, points=2, no_loops=True)
def predict_with_intercept(X, w):
    """Return a linear model's prediction for each row of X, with shape (n,).

    X has shape (n, d), for any n and d from 1 up, and has no constant column added.
    w has shape (d + 1,): the intercept first, then one weight for each column of X.
    """
