"""The MLE for exponential lifetimes."""

import numpy as np

from autograder import parts
from problems.estimation._derivations import mle_derivation, symbols

prerequisites = ["estimation/mle_bernoulli"]
difficulty = "medium"
minutes = 20

MODELS = {
    "rate": (r"A pump fails at the rate $\theta$", r"\theta e^{-\theta x}"),
    "mean": (r"A battery lasts for $\theta$ years on average", r"\frac1\theta e^{-x/\theta}"),
    "series": (
        r"A server stops when any of its three disks fails, each at the rate $\theta$",
        r"3\theta e^{-3\theta x}",
    ),
    "median": (
        r"An isotope's atoms decay with the half-life $\theta$",
        r"\frac{\ln2}\theta e^{-(x\ln2)/\theta}",
    ),
}
SYMBOLS = symbols("positive", "positive")

statement = r"""
<<story>>. A lifetime $x>0$, in years, has the density $$p(x)=<<density>>,\qquad\theta>0.$$
You observe $n$ independent lifetimes.
"""


def givens(draw):
    model = draw.choice(MODELS)
    return {
        "model": model,
        "story": MODELS[model][0],
        "density": MODELS[model][1],
        "xs": draw.integers(draw.integer(4, 6), between=(1, 14)),
        "horizon": draw.integer(2, 12),
    }


mle = mle_derivation(SYMBOLS)
estimate = parts.number(r"Find the MLE of $\theta$ for the lifetimes $<<xs>>$.", digits=3)
survival = parts.number(
    r"With that $\theta$, find the probability that a new lifetime exceeds <<horizon>> years.",
    digits=3,
)


def cases(draw):
    yield np.array([2.0, 5.0, 1.5]), np.array([True, False, True])
    yield np.array([4.0, 0.5]), np.array([True, True])
    yield np.array([3.0]), np.array([True])
    for n in [2, 5, 9, 60]:
        yield draw.rng.exponential(3, size=n), draw.rng.permutation(n) < (n + 1) // 2


@parts.function(cases=cases, points=3)
def censored_rate_mle(times, failed):
    """Return the MLE of the rate r of independent lifetimes with density r * exp(-r * t).

    times (positive) and failed (boolean, with at least one True) have shape (n,). Where failed[i]
    is True, item i failed at times[i]. Elsewhere it was still working at times[i], when the study
    ended: its factor in the likelihood is the probability of lasting longer than that.
    """
