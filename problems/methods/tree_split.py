"""Choosing a split in a decision tree."""

import numpy as np

from autograder import expect, expect_close, parts

prerequisites = ["probability/entropy"]
difficulty = "medium"
minutes = 25

MEASURES = [
    ("gini", r"the Gini index, $1-\sum_cp_c^2$"),
    ("bits", r"the entropy in bits, $-\sum_cp_c\log_2p_c$"),
    ("nats", r"the entropy in nats, $-\sum_cp_c\ln p_c$"),
]

statement = r"""
A node of a decision tree holds <<counts[0]>> positive and <<counts[1]>> negative samples. A node's
impurity is <<definition>>, where $p_c$ is its share of class $c$. The *gain* of a split is the
parent's impurity minus the mean impurity of the two children, weighted by their sizes.

Each of three splits sends these samples to the left child, and the rest to the right.

| Split | I | II | III |
|---|---|---|---|
| Positive | <<lefts|map("first")|join(" | ")>> |
| Negative | <<lefts|map("last")|join(" | ")>> |
"""


def givens(draw):
    measure, definition = draw.choice(MEASURES)
    positive, negative = draw.sample(range(5, 13), 2)
    # A split and its mirror image tie, so keep only left children that lean positive.
    leaning = [
        (a, b)
        for a in range(1, positive)
        for b in range(1, negative)
        if 4 * (a * negative - b * positive) >= positive * negative
    ]
    lefts = draw.sample(leaning, 3)
    scores = []
    for a, b in lefts:
        cells = np.array([[a, b], [positive - a, negative - b]], dtype=float)
        shares = cells / cells.sum(axis=1, keepdims=True)
        scores.append((cells * (shares if measure == "gini" else np.log(shares))).sum())
    draw.require(min(np.diff(np.sort(scores))) > 0.1, "gains that are clearly different")
    return {
        "measure": measure,
        "definition": definition,
        "counts": (positive, negative),
        "lefts": lefts,
    }


parent = parts.number("Find the impurity of the parent.", digits=3)
gain = parts.number(
    "Find the gain of split I. It is a small difference, so round only at the end.",
    points=2,
    digits=3,
)
best = parts.choice(
    "Which split has the greatest gain?", {0: "I", 1: "II", 2: "III"}, shuffle=False, points=2
)


def cases(draw):
    yield np.array([1.0, 2.0, 2.0, 3.0, 2.0]), np.array([0, 0, 1, 1, 1])
    yield np.array([4.0, 1.0]), np.array([1, 1])
    for n, classes in [(5, 2), (9, 3), (14, 2), (30, 4), (40, 2), (60, 3)]:
        x = draw.rng.permutation(np.arange(n) * 2 // 3) * 0.5 - 1
        yield x, draw.rng.integers(classes, size=n)


def is_a_best_threshold(result, x, y):
    def purity(threshold):
        sides = [y[x <= threshold], y[x > threshold]]
        return sum((side[:, None] == side).sum() / len(side) for side in sides)

    expect(x.min() <= result < x.max(), "One child is empty.")
    highest = max(purity(value) for value in x if value < x.max())
    expect_close(purity(result), highest, "Another threshold has a greater gain.")


@parts.function(cases=cases, judge=is_a_best_threshold, points=3, only=["numpy"])
def best_threshold(x, y):
    """Return a float t for which the split into x <= t and x > t has the greatest Gini gain.

    Impurity is 1 minus the sum of the squared class shares. Neither child may be empty, and any
    best t will do. x has shape (n,), is unsorted, may repeat values, and has at least two
    different ones. y holds n integer labels >= 0, of any number of classes.
    """
