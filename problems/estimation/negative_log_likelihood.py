"""Likelihood and negative log-likelihood."""

import numpy as np
import sympy

from autograder import parts
from problems._claims import offering

prerequisites = []
difficulty = "easy"
minutes = 20

OBJECTIVES = {
    "root": r"Maximise $L(\theta)^{1/n}$.",
    "mean": r"Minimise $-\frac1n\sum_i\ln p(x_i\mid\theta)$.",
    "bits": r"Maximise $\sum_i\log_2 p(x_i\mid\theta)$.",
    "reciprocal": r"Minimise $1/L(\theta)$.",
    "shifted": r"Minimise $5-2\ln L(\theta)$.",
    "least_log": r"Minimise $\sum_i\ln p(x_i\mid\theta)$.",
    "sum": r"Maximise $\sum_i p(x_i\mid\theta)$.",
    "log_sum": r"Minimise $-\ln\sum_i p(x_i\mid\theta)$.",
    "penalised": r"Minimise $\theta^2-\ln L(\theta)$.",
    "product_of_logs": r"Minimise $\prod_i\left(-\ln p(x_i\mid\theta)\right)$.",
}

statement = r"""
A symbol $x\in\{0,1,2\}$ comes from one of three sources, numbered by $\theta$.

| | $p(0\mid\theta)$ | $p(1\mid\theta)$ | $p(2\mid\theta)$ |
|---|---|---|---|
<% for row in table %>
| $\theta=<<loop.index>>$ | $<<row[0]|decimal>>$ | $<<row[1]|decimal>>$ | $<<row[2]|decimal>>$ |
<% endfor %>

You see $n=<<len(xs)>>$ independent symbols from the same source: $<<xs>>$. The likelihood is
$L(\theta)=\prod_i p(x_i\mid\theta)$.
"""


def givens(draw):
    table = [draw.probabilities(3, denominator=10) for _ in range(3)]
    xs = draw.integers(draw.integer(4, 6), between=(0, 2))
    draw.require(len(set(xs)) > 1, "more than one symbol")
    draw.require(len({sympy.prod(row[x] for x in xs) for row in table}) == 3, "no tie")
    return {
        "table": table,
        "xs": xs,
        "source": draw.integer(1, 3),
        "bits": draw.choice([True, False]),
        "offered": draw.sample(OBJECTIVES, 5),
    }


surprise = parts.number(
    r"""Find the negative log-likelihood of $\theta=<<source>>$ for the whole sample, in
    <<"bits (base 2)" if bits else "nats (base $e$)">>.""",
    digits=3,
)
best = parts.choice(
    "Which is the maximum-likelihood estimate?",
    {k: rf"$\theta={k}$" for k in (1, 2, 3)},
    shuffle=False,
)
equivalents = parts.choice(
    r"""Which of these give the same $\theta$ as maximising $L(\theta)$, for every sample and every
    model whose probabilities are positive?""",
    offering(OBJECTIVES),
    several=True,
    points=2,
)
why = parts.manual(
    """Explain why minimising the negative log-likelihood gives the maximum-likelihood estimate, and
    give two practical reasons to prefer it to working with $L$ itself.""",
    points=2,
)


def short(draw):
    yield np.array([[0.5, 0.25, 0.25], [0.1, 0.2, 0.7]]), np.array([2, 0, 2])
    yield np.array([[0.5, 0.5, 0.0], [0.2, 0.3, 0.5]]), np.array([1, 0, 1, 1])
    for m, k, n in [(1, 2, 5), (3, 4, 1), (4, 2, 9), (3, 3, 3)]:
        yield draw.rng.dirichlet(np.full(k, 3), size=m), draw.rng.integers(k, size=n)


def long(draw):
    for m, k, n in [(2, 20, 500), (3, 6, 1200)]:
        yield draw.rng.dirichlet(np.full(k, 3), size=m), draw.rng.integers(k, size=n)


@parts.function(
    cases=[parts.group("short samples", short, points=2), parts.group("long", long, points=1)]
)
def source_nlls(table, sample):
    """Return each source's negative log-likelihood of the whole sample, in nats, with shape (m,).

    table has shape (m, k), and table[j, x] is the probability of symbol x under source j. sample is
    an integer array of 1 to 5000 independent symbols, each from 0 to k - 1. A probability may be 0,
    but only for a symbol that is not in the sample.
    """
