import math
from functools import cache

import numpy as np
import sympy

from autograder import mistake, proof

explanation = r"""
The mean scales with the period: $\lambda=<<per_hour>>\cdot\frac{<<period>>}{60}=<<mean|decimal>>$.
So
$$P(N=<<seen>>)=\frac{<<mean|decimal>>^{<<seen>>}e^{-<<mean|decimal>>}}{<<seen>>!}
\approx<<exactly|sig>>.$$
The tail has infinitely many terms, so take the counts below <<least>> away from 1:
$$P(N\ge<<least>>)\approx1-<<below|map("sig", 4)|join("-")>>\approx<<at_least|sig>>.$$
<<hint>> With $\sum_k x^k/k!=e^x$, this gives $\mathbb E[<<quantity>>]=<<general>>$.

In code, $\log P(N=k)=k\log\lambda-\lambda-\log k!$, and $\log k!$ is `lgamma(k + 1)`.
"""

RESULTS = {
    "falling": ("lambda^2", "In the expectation's sum, $k(k-1)$ cancels two factors of $k!$."),
    "square": ("lambda^2 + lambda", "Write $k^2=k(k-1)+k$, and cancel each term against $k!$."),
    "power": ("exp(2*lambda)", r"In the expectation's sum, join $3^k$ with $\lambda^k$."),
    "reciprocal": (
        "(1 - exp(-lambda))/lambda",
        "Dividing by $k+1$ turns $k!$ into $(k+1)!$, so the series lacks its first term.",
    ),
}


def mean(per_hour, period):
    return per_hour * period / 60


def exactly(mean, seen):
    return mean**seen * sympy.exp(-mean) / sympy.factorial(seen)


def below(mean, least):
    return [exactly(mean, k) for k in range(least)]


def at_least(below):
    return 1 - sum(below)


def general(moment):
    return RESULTS[moment][0]


def hint(moment):
    return RESULTS[moment][1]


def poisson_log_masses(counts, rate):
    return counts * np.log(rate) - rate - np.array([math.lgamma(k + 1) for k in counts])


@mistake(mean, says="That is the mean for a whole hour.")
def hourly(per_hour):
    return per_hour


@mistake(exactly, says="The denominator is $k!$, not $k$.")
def no_factorial(mean, seen):
    return exactly(mean, seen) * sympy.factorial(seen - 1) if seen > 2 else None


@mistake(at_least, says="The event includes $N=<<least>>$ itself.", credit=0.5)
def strictly_more(mean, least):
    return at_least(below(mean, least + 1))


@mistake(at_least, says="A Poisson count can be 0.", credit=0.5)
def zero_forgotten(below):
    return 1 - sum(below[1:])


@mistake(general, says=r"$\mathbb E[g(N)]$ is not $g(\mathbb E[N])$ in general.")
def mean_plugged_in(quantity):
    return quantity.replace("N(", "N*(").replace("N", "lambda")


@mistake(poisson_log_masses, says=r"The term $\log k!$ is part of the probability.")
def factorial_dropped(counts, rate):
    return counts * np.log(rate) - rate


@proof(mean)
def by_adding_minutes(per_hour, period):
    return sum(per_hour / 60 for _ in range(period))


def coefficient(rate, k):
    """From the generating function, which solves G' = rate G with G(1) = 1."""
    z = sympy.Symbol("z")
    return (sympy.exp(rate * (z - 1)).diff(z, k) / math.factorial(k)).subs(z, 0)


@proof(exactly)
def by_generating_function(per_hour, period, seen):
    return coefficient(by_adding_minutes(per_hour, period), seen)


@proof(at_least)
def by_the_waiting_time(per_hour, period, least):
    """The error number `least` arrives within the period; its time is Gamma distributed."""
    return sympy.lowergamma(least, per_hour * period / 60) / sympy.gamma(least)


@cache
def summed(moment):
    k = sympy.Symbol("k", integer=True, nonnegative=True)
    rate = sympy.Symbol("lambda", positive=True)
    weight = {"falling": k * (k - 1), "square": k**2, "power": 3**k, "reciprocal": 1 / (k + 1)}
    series = sympy.summation(weight[moment] * rate**k / sympy.factorial(k), (k, 0, sympy.oo))
    return series * sympy.exp(-rate)


@proof(general)
def by_summing_the_series(moment):
    return summed(moment)


@proof(poisson_log_masses)
def logs_by_generating_function(counts, rate):
    return [sympy.log(coefficient(rate, k)) for k in counts] if max(counts) < 10 else None
