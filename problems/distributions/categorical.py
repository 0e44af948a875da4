"""The categorical distribution: moments and sampling."""

import numpy as np

from autograder import expect, expect_distribution, parts, script

prerequisites = ["probability/covariance"]
difficulty = "medium"
minutes = 25

statement = r"""
A recommender predicts a rating $X$ from 1 to <<len(masses)>> stars. The distribution is
categorical, with $P(X=k)=<<masses|decimal>>$ for $k=1,\dots,<<len(masses)>>$. The one-hot vector
$Z$ has $Z_k=1$ if $X=k$, and $Z_k=0$ otherwise.
"""


def givens(draw):
    count = draw.integer(4, 5)
    i, j = sorted(draw.sample(range(1, count + 1), 2))
    return {"masses": draw.probabilities(count), "i": i, "j": j}


mean = parts.number(r"Find $\mathbb E[X]$.")
variance = parts.number(r"Find $\operatorname{Var}(X)$.", points=2)
one_hot = parts.matrix(
    r"Find the $2\times2$ covariance matrix of $(Z_{<<i>>},Z_{<<j>>})$.", points=2
)


def cases(draw):
    lopsided = draw.rng.permutation([0.6, 0.3, 0.1])
    for masses in [lopsided, np.array([0.0, 0.25, 0.0, 0.75, 0.0]), draw.rng.dirichlet(np.ones(6))]:
        yield script(masses, np.random.default_rng(draw.rng.integers(2**32))).repeat(2000)


def is_categorical(results, masses, rng):
    possible = np.flatnonzero(masses)
    expect(np.isin(results, possible).all(), "A result is not an index with positive probability.")
    cdf = np.cumsum(masses)
    expect_distribution(results, lambda k: cdf[int(k)], "The indices have the wrong frequencies.")


@parts.function(cases=cases, judge=is_categorical, points=3)
def draw_category(masses, rng):
    """Return a random index, an integer from 0 to k - 1: index i with probability masses[i].

    masses has shape (k,) and sums to 1; some entries may be 0. Take all randomness from the numpy
    Generator rng. One call of rng.random() is enough.
    """
