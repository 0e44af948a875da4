from functools import cache

import sympy

from autograder import mistake, proof
from autograder.bank.answers import Expression
from problems.estimation.consistency import NUMERALS
from solutions.estimation._calculus import average

explanation = r"""
Collect the weight of each $X_i$, and work out the bias and the variance.

| Estimator | Bias | Variance | Unbiased | Consistent |
|---|---|---|---|---|
<% for numeral, bias, variance in rows %>
| <<numeral>> | $<<bias>>$ | $<<variance>>$ | <<"yes" if numeral in unbiased else "no">> | <<
"yes" if numeral in consistent else "no">> |
<% endfor %>

If both tend to 0, Chebyshev's inequality makes the estimator consistent. If a bias remains, it
settles on the wrong value; if one sample keeps a fixed weight, it never settles.

The mean squared error is the bias squared plus the variance. For estimator I that is $<<error>>$,
which is $<<value>>$ at the given values.
"""

# The bias, the variance, and whether the estimator is consistent.
FACTS = {
    "all_but_one": ("0", "sigma^2/(n - 1)", True),
    "nudged": ("0", "(n + 2)*sigma^2/n^2", True),
    "ends": ("0", "sigma^2/2", False),
    "anchored": ("0", "(n + 3)*sigma^2/(4*n)", False),
    "padded": ("-3*mu/(n + 3)", "n*sigma^2/(n + 3)^2", True),
    "fading": ("5/n", "sigma^2/n", True),
    "inflated": ("mu/(n - 1)", "n*sigma^2/(n - 1)^2", True),
    "halved": ("-mu/2", "sigma^2/(4*n)", False),
    "shifted": ("n/(n + 1)", "sigma^2/n", False),
}


def rows(shown):
    symbols = dict.fromkeys(["mu", "sigma", "n"], "real")
    return [
        (numeral, *(Expression(text, symbols) for text in FACTS[key][:2]))
        for numeral, key in zip(NUMERALS, shown, strict=True)
    ]


def those(shown, test):
    return {numeral for numeral, key in zip(NUMERALS, shown, strict=True) if test(key)}


def unbiased(shown):
    return those(shown, lambda key: FACTS[key][0] == "0")


def consistent(shown):
    return those(shown, lambda key: FACTS[key][2])


def error(shown):
    bias, variance, _ = FACTS[shown[0]]
    return variance if bias == "0" else f"({bias.lstrip('-')})^2 + {variance}"


def value(error, point):
    return error.at(n=point[0], mu=point[1], sigma=point[2])


@mistake(consistent, says="Being unbiased neither implies consistency nor follows from it.")
def same_as_unbiased(unbiased):
    return unbiased


@mistake(error, says="That is the variance alone. The bias counts too.", credit=0.5)
def variance_only(shown):
    bias, variance, _ = FACTS[shown[0]]
    return None if bias == "0" else variance


MU, SIGMA, N, FIRST, MIDDLE, LAST = sympy.symbols("mu sigma n first middle last", positive=True)


@cache
def moment(key, order):
    """Of the estimation error. MIDDLE is the sum of all the samples but the first and last."""
    total = FIRST + MIDDLE + LAST
    estimator = {
        "all_but_one": (MIDDLE + LAST) / (N - 1),
        "nudged": total / N + (FIRST - LAST) / N,
        "ends": (FIRST + LAST) / 2,
        "anchored": (FIRST + total / N) / 2,
        "padded": total / (N + 3),
        "fading": total / N + 5 / N,
        "inflated": total / (N - 1),
        "halved": total / (2 * N),
        "shifted": total / N + N / (N + 1),
    }[key]
    laws = {
        FIRST: (MU, SIGMA),
        LAST: (MU, SIGMA),
        MIDDLE: ((N - 2) * MU, sympy.sqrt(N - 2) * SIGMA),
    }
    top, bottom = sympy.fraction(sympy.together(estimator - MU))
    return sympy.cancel(average(top**order, laws) / bottom**order)


@proof(unbiased)
def by_expectation(shown):
    return those(shown, lambda key: moment(key, 1) == 0)


@proof(consistent)
def by_vanishing_error(shown):
    """For Gaussian samples the error is Gaussian, so it vanishes only if its mean square does."""

    def vanishes(key):
        top, bottom = sympy.fraction(moment(key, 2))
        return sympy.degree(top, N) < sympy.degree(bottom, N)

    return those(shown, vanishes)


@proof(error)
def from_the_definition(shown):
    return moment(shown[0], 2)


@proof(value)
def by_substitution(shown, point):
    return moment(shown[0], 2).xreplace(dict(zip((N, MU, SIGMA), point, strict=True)))
