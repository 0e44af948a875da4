"""Naive Bayes with smoothing."""

import numpy as np

from autograder import parts

prerequisites = ["probability/bayes_alarm"]
difficulty = "medium"
minutes = 25

STORIES = [
    ("emails", ["spam", "genuine"], ["free", "meeting", "prize"]),
    ("reviews", ["positive", "negative"], ["long", "plot", "funny"]),
    ("news stories", ["sport", "politics"], ["win", "race", "vote"]),
]

statement = r"""
A naive Bayes classifier of <<things>> has three binary features: whether each of three words
appears. It takes them to be independent given the class. The table counts the training <<things>>.

| Class | Total | With "<<words|join('" | With "')>>" |
|---|---|---|---|---|
<% for name, total, row in zip(classes, totals, counts) %>
| <<name>> | <<total>> | <<row|join(" | ")>> |
<% endfor %>

The prior of a class is its share of the training set, with no smoothing. For the features, add
$\alpha=<<alpha>>$ to the count of each outcome (present, absent) within each class.
"""


def givens(draw):
    things, classes, words = draw.choice(STORIES)
    totals = draw.sample([4, 6, 8, 12, 16], 2)
    return {
        "things": things,
        "classes": classes,
        "words": words,
        "totals": totals,
        "counts": [draw.integers(3, between=(0, total - 1)) for total in totals],
        "alpha": draw.integer(1, 2),
        "seen": draw.shuffle([True, False, draw.choice([True, False])]),
        "naive": draw.choice([True, False]),
        "values": draw.integer(2, 5),
    }


rates = parts.matrix(
    """Give the probability that each word appears, given each class. Use a row for each class and a
    column for each word, in the table's order.""",
    points=2,
    digits=3,
)
posterior = parts.number(
    """In a new sample, <% for word, end in zip(words, [", ", " and ", ""]) %>"<<word>>" is
    <<"present" if seen[loop.index0] else "absent">><<end>><% endfor %>.
    Find the probability that its class is "<<classes[0]>>".""",
    points=2,
    digits=3,
)
parameters = parts.formula(
    """Another task has $k$ classes and $d$ features, each with <<values>> possible values.
    Model the class and the features <<"with the naive Bayes" if naive else "with no independence">>
    assumption. How many free parameters are there, including those of the prior?
    Probabilities that must add up to 1 have one free parameter fewer than their number.""",
    symbols={"k": "positive integer", "d": "positive integer"},
    points=2,
)


def data(draw, n, d, k, m):
    X, queries = draw.rng.integers(2, size=(n, d)), draw.rng.integers(2, size=(m, d))
    y = draw.rng.permutation(np.arange(n) % k)
    return X, y, queries, draw.rng.uniform(0.3, 3)


def ordinary(draw):
    for sizes in [(3, 2, 2, 1), (5, 1, 2, 2), (4, 3, 3, 3), (41, 6, 4, 5)]:
        yield data(draw, *sizes)


def many_features(draw):
    yield data(draw, 5, 1500, 2, 2)


@parts.function(
    cases=[
        parts.group("ordinary", ordinary, points=3),
        parts.group("many features", many_features, points=1),
    ],
    only=["numpy"],
)
def naive_bayes_posteriors(X, y, queries, alpha):
    """Fit naive Bayes to X and y. Return P(class | query), as an array of shape (m, k).

    X, of shape (n, d), and queries, of shape (m, d), hold 0 and 1. y holds the classes 0 to k - 1,
    each at least once. Priors are unsmoothed. Within each class, add alpha > 0 to the count of
    each value of each feature. d may be in the thousands, where a plain product rounds to 0.
    """
