"""Maximum likelihood, MAP and the posterior mean compared."""

import numpy as np

from autograder import parts
from problems._claims import offering

prerequisites = ["estimation/beta_bernoulli", "estimation/negative_log_likelihood"]
difficulty = "medium"
minutes = 25

STORIES = [
    ("patients", "recover"),
    ("free throws", "score"),
    ("software builds", "pass"),
    ("circuit boards", "work"),
]
CLAIMS = {
    "flat_map": "With the prior Beta$(1,1)$, the MAP estimate equals the MLE.",
    "flat_mean": "With the prior Beta$(1,1)$, the posterior mean equals the MLE.",
    "limit": r"As $n\to\infty$ at a fixed share of successes, all three estimates approach it.",
    "between": "The posterior mean lies between the prior mean and the MLE, or equals both.",
    "mean_risk": "The posterior mean minimises the posterior expected squared error.",
    "map_risk": "The MAP estimate minimises the posterior expected squared error.",
    "doubled_mle": "Doubling both successes and failures leaves the MLE unchanged.",
    "doubled_map": "Doubling both successes and failures leaves the MAP estimate unchanged.",
    "zero": "If there is no success, the posterior mean is 0.",
}

statement = r"""
Out of $<<n>>$ <<story[0]>>, $<<k>>$ <<story[1]>>. Model these as independent trials, each a success
with probability $\theta$. The prior is Beta$(<<a>>,<<b>>)$, where Beta$(a,b)$ has density
proportional to $\theta^{a-1}(1-\theta)^{b-1}$, and mean $a/(a+b)$.
"""


def givens(draw):
    n = draw.integer(6, 20)
    return {
        "story": draw.choice(STORIES),
        "n": n,
        "k": draw.integer(2, n - 1),
        "a": draw.integer(2, 8),
        "b": draw.integer(2, 8),
        "offered": draw.sample(CLAIMS, 4),
    }


likeliest = parts.number(r"Find the maximum-likelihood estimate (MLE) of $\theta$.")
peak = parts.number("Find the MAP estimate, which maximises the posterior density.")
centre = parts.number("Find the posterior mean.")
truths = parts.choice(
    r"""Which hold for every sample of $n\ge1$ trials and (unless one is named) every Beta prior
    with $a,b>1$?""",
    offering(CLAIMS),
    several=True,
    points=2,
)


def grids(draw, offsets):
    for size, offset in zip([3, 5, 8, 40], offsets, strict=True):
        grid = np.sort(draw.rng.uniform(-2, 6, size=size))
        likeliest, favoured = draw.rng.choice(size, 2, replace=False)
        prior, fit = draw.rng.uniform(1, 2, size=size), draw.rng.uniform(-1, 0, size=size)
        fit[likeliest], prior[favoured] = 0.2, 20
        yield grid, prior / prior.sum(), fit + offset


def ordinary(draw):
    yield np.array([0.2, 0.5, 0.9]), np.array([0.6, 0.3, 0.1]), np.array([-4.0, -2.0, -1.5])
    yield np.array([1.5]), np.array([1.0]), np.array([-3.0])
    yield from grids(draw, [0, -3, -10, 2])


def extreme(draw):
    yield np.array([1.0, 2.0, 4.0]), np.array([0.1, 0.7, 0.2]), np.array([-900.0, -901.0, -2500.0])
    yield from grids(draw, [-2000, -800, 900, -5000])


@parts.function(
    cases=[parts.group("ordinary", ordinary, points=2), parts.group("extreme", extreme, points=1)]
)
def grid_estimates(grid, prior, log_likelihood):
    """Return (MLE, MAP estimate, posterior mean) of a parameter that takes one of k >= 1 values.

    The three arrays have shape (k,). The value grid[j] has the prior probability prior[j] > 0, and
    gives the data the natural log-likelihood log_likelihood[j], which is between -10000 and 1000.
    Neither maximum is tied.
    """
