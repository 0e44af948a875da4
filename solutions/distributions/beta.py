from functools import cache

import sympy

from autograder import mistake, proof
from problems.distributions.beta import NUMERALS
from solutions.distributions._gamma import simplex_integral

explanation = r"""
The density peaks at $(a-1)/(a+b-2)=<<mode>>$, with a height of about $<<summit|sig(2)>>$, which is
plot <<numeral>>. (Larger parameters with the same peak give a narrower, taller hump.) Its constant
is $\frac{<<a + b - 1>>!}{<<a - 1>>!\,<<b - 1>>!}=<<constant>>$, so
$$p(<<point|decimal>>)=<<constant>>\cdot<<point|decimal>>^{<<a - 1>>}\cdot
<<(1 - point)|decimal>>^{<<b - 1>>}\approx<<height|sig>>.$$
Multiplying the density by $\theta$ raises $a$ by 1, and multiplying by $1-\theta$ raises $b$ by 1.
So every moment is a ratio of two constants. The mean is $m=a/(a+b)=<<moments[0]>>$, the variance is
$m(1-m)/(a+b+1)=<<moments[1]>>$, and the probability that <<event>> is
$$<<predictive>>.$$
In code, solve the variance's formula for $a+b$, then split that total in the ratio $m:(1-m)$.
"""

A, B = sympy.symbols("a b", positive=True)


def which(curves, a, b):
    return curves.index((a, b))


def numeral(which):
    return NUMERALS[which]


def constant(a, b):
    return sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))


def height(a, b, point):
    return constant(a, b) * point ** (a - 1) * (1 - point) ** (b - 1)


def mode(a, b):
    return (a - 1) / (a + b - 2)


def summit(a, b, mode):
    return height(a, b, mode)


def moments(a, b):
    return [a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))]


def predictive(powers):
    return sympy.rf(A, powers[0]) * sympy.rf(B, powers[1]) / sympy.rf(A + B, sum(powers))


def beta_from_moments(mean, variance):
    total = mean * (1 - mean) / variance - 1
    return mean * total, (1 - mean) * total


@mistake(which, says=r"Which parameter goes with $\theta$, and so pulls the mass towards 1?")
def mirrored(curves, a, b):
    return which(curves, b, a)


@mistake(height, says="The density needs its normalising constant.")
def kernel_only(a, b, point):
    return height(a, b, point) / constant(a, b)


@mistake(moments, says="The peak of a skewed density is not its mean.", credit=0.5)
def mode_for_mean(a, b):
    return [mode(a, b), moments(a, b)[1]]


@mistake(predictive, says=r"The clicks are independent only given $\theta$. Average their product.")
def mean_plugged_in(powers):
    return A ** powers[0] * B ** powers[1] / (A + B) ** sum(powers)


@mistake(beta_from_moments, says="The variance has $a+b+1$ in its denominator.", credit=0.5)
def one_forgotten(mean, variance):
    total = mean * (1 - mean) / variance
    return mean * total, (1 - mean) * total


@proof(height)
def by_normalising(a, b, point):
    return point ** (a - 1) * (1 - point) ** (b - 1) / simplex_integral(a - 1, b - 1)


@proof(moments)
def by_integration(a, b):
    area, first, second = (simplex_integral(a - 1 + k, b - 1) for k in range(3))
    return [first / area, second / area - (first / area) ** 2]


@proof(which)
def by_centre_and_spread(curves, a, b):
    (match,) = [k for k, each in enumerate(curves) if by_integration(*each) == by_integration(a, b)]
    return match


@cache
def mixed_moment(i, j):
    ratio = sympy.beta(A + i, B + j) / sympy.beta(A, B)
    return sympy.gammasimp(ratio.rewrite(sympy.gamma))


@proof(predictive)
def by_eulers_integral(powers):
    return mixed_moment(*powers)


@proof(beta_from_moments)
def by_solving(mean, variance):
    """Each moment is the last one times a ratio that is linear in a and b."""
    first, second = mixed_moment(1, 0), mixed_moment(2, 0)
    ratios = [first - mean, sympy.cancel(second / first) - (variance + mean**2) / mean]
    (solution,) = sympy.linsolve([sympy.numer(each.together()).expand() for each in ratios], A, B)
    return tuple(solution)
