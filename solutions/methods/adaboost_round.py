from functools import cache

import numpy as np
import sympy

from autograder import mistake, proof, stage

explanation = r"""
The classifier is wrong on samples <<missed|join(" and ")>>, whose weights add up to
$\epsilon=<<error|decimal>>$. There $y_ih_i=-1$, and elsewhere it is $+1$. So, with
$t=<<{"full": "\\alpha", "half": "\\alpha/2", "double": "2\\alpha"}[scaling]>>$,
$$Z=(1-\epsilon)e^{-t}+\epsilon e^t.$$
The derivative is 0 where those two terms are equal, that is, where $e^{2t}=(1-\epsilon)/\epsilon$:
$$\alpha=<<vote>>\approx<<alpha|sig>>.$$
As the terms are equal, the missed samples end with half of the weight. So divide their weights by
$2\epsilon=<<(2 * error)|decimal>>$, and the others by $<<(2 - 2 * error)|decimal>>$, to get about
$<<reweighted|list|sig>>$. The code is the same, with $t=\alpha$.
"""

SCALES = {"full": sympy.S.One, "half": sympy.S.Half, "double": sympy.S(2)}


def missed(labels, guesses):
    return [i + 1 for i in range(len(labels)) if labels[i] != guesses[i]]


def error(weights, missed):
    return sum(weights[i - 1] for i in missed)


def vote(scaling):
    c = SCALES[scaling]
    t = c * sympy.Symbol("alpha")
    right, wrong = f"(1 - epsilon)*exp(-{t})", f"epsilon*exp({t})"
    share = "" if c == sympy.S.Half else f"({1 / (2 * c)})*"
    return [
        stage("normaliser", f"{right} + {wrong}"),
        stage("derivative", f"{wrong} - {right}" if c == 1 else f"({c})*({wrong} - {right})"),
        stage("vote", f"{share}log((1 - epsilon)/epsilon)"),
    ]


def alpha(vote, error):
    return vote.at(epsilon=error)


def terms(weights, missed, scaling, alpha):
    t = SCALES[scaling] * alpha
    return [w * sympy.exp(t if i in missed else -t) for i, w in enumerate(weights, 1)]


def reweighted(terms):
    """Worked from alpha, as the statement has it, so that a rounded or wrong alpha carries."""
    return [term / sum(terms) for term in terms]


def boost_once(w, y, h):
    epsilon = w[y != h].sum()
    return np.log((1 - epsilon) / epsilon) / 2, w / (2 * np.where(y != h, epsilon, 1 - epsilon))


@mistake(error, says="That counts the samples equally. Use their weights.")
def unweighted(missed, weights):
    return sympy.Rational(len(missed), len(weights))


@mistake(vote, says="A classifier that beats chance should get a positive vote.")
def negated(vote):
    return f"-{vote}"


@mistake(vote, says="That vote suits another convention. Check the exponent in $Z$.", credit=0.5)
def from_memory(scaling):
    return vote("half" if scaling == "full" else "full")[-1].formula


@mistake(reweighted, says="Divide by $Z$, so that the weights add up to 1.", credit=0.5)
def not_normalised(terms):
    return terms


@mistake(boost_once, says="With this factor, your `alpha` overshoots the minimum.", credit=0.5)
def doubled(w, y, h):
    best, weights = boost_once(w, y, h)
    return 2 * best, weights


@proof(error)
def from_the_edge(weights, labels, guesses):
    return (1 - sum(w * y * h for w, y, h in zip(weights, labels, guesses, strict=True))) / 2


@proof(vote)
@cache
def by_calculus(scaling):
    alpha, epsilon, u = sympy.symbols("alpha epsilon u", positive=True)
    outcomes = {1: 1 - epsilon, -1: epsilon}
    Z = sum(mass * sympy.exp(-SCALES[scaling] * alpha * yh) for yh, mass in outcomes.items())
    # In u = exp(2 * scale * alpha) the equation is linear.
    as_u = sympy.log(u) / (2 * SCALES[scaling])
    (root,) = sympy.solve(sympy.expand(Z.diff(alpha).subs(alpha, as_u) * sympy.sqrt(u)), u)
    return [Z, Z.diff(alpha), as_u.subs(u, root)]


@proof(boost_once)
def by_newtons_method(w, y, h):
    w, agreement = np.array(list(w), float), np.array(list(y), float) * np.array(list(h), float)
    t = 0.0
    for _ in range(30):
        terms = w * np.exp(-t * agreement)
        t += terms @ agreement / terms.sum()
    return t, terms / terms.sum()


@proof(alpha)
def numerical_minimiser(weights, labels, guesses, scaling):
    return by_newtons_method(weights, labels, guesses)[0] / float(SCALES[scaling])


@proof(reweighted)
def by_balancing(weights, labels, guesses):
    """At the minimum the slope of Z is 0, so the right and the wrong samples weigh the same."""
    edge = 1 - 2 * from_the_edge(weights, labels, guesses)
    return [w / (1 + edge * y * h) for w, y, h in zip(weights, labels, guesses, strict=True)]
