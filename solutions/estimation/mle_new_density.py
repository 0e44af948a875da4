from fractions import Fraction

import numpy as np
import sympy

from autograder import accept, expect, mistake, proof
from autograder.marking.agreement import half_unit
from problems.estimation.mle_new_density import SYMBOLS
from solutions.estimation import _derivations as derive
from solutions.estimation._calculus import logarithm, theta

explanation = r"""
The recipe is the same for any density. Multiply, take the logarithm, differentiate, and solve for a
slope of 0:
<<working>>
For the sample $<<xs>>$ this gives $\hat\theta\approx<<estimate|sig>>$.

Differentiate once more, and use the equation for $\hat\theta$ to remove any sum. That leaves
$-<<[sharpness]|terms(["n"])>>/\hat\theta^2\approx<<curvature|sig>>$. It is negative, so the one
stationary point is the maximum.

The code compares sums of log-densities, because a product of many densities underflows to 0 for
every candidate.
"""

STAGES = {
    "rayleigh": (
        "prod_i (x_i/theta^2 * exp(-x_i^2/(2*theta^2)))",
        "(sum_i log(x_i)) - 2*n*log(theta) - (sum_i x_i^2)/(2*theta^2)",
        "-2*n/theta + (sum_i x_i^2)/theta^3",
        "sqrt((sum_i x_i^2)/(2*n))",
    ),
    "lomax": (
        "prod_i (theta/(1 + x_i)^(theta + 1))",
        "n*log(theta) - (theta + 1)*(sum_i log(1 + x_i))",
        "n/theta - sum_i log(1 + x_i)",
        "n/(sum_i log(1 + x_i))",
    ),
    "erlang": (
        "prod_i (theta^2 * x_i * exp(-theta*x_i))",
        "2*n*log(theta) + (sum_i log(x_i)) - theta*(sum_i x_i)",
        "2*n/theta - sum_i x_i",
        "2*n/(sum_i x_i)",
    ),
    "weibull": (
        "prod_i (3*x_i^2/theta * exp(-x_i^3/theta))",
        "(sum_i log(3*x_i^2)) - n*log(theta) - (sum_i x_i^3)/theta",
        "-n/theta + (sum_i x_i^3)/theta^2",
        "(sum_i x_i^3)/n",
    ),
    "frechet": (
        "prod_i (theta/x_i^2 * exp(-theta/x_i))",
        "n*log(theta) - 2*(sum_i log(x_i)) - theta*(sum_i (1/x_i))",
        "n/theta - sum_i (1/x_i)",
        "n/(sum_i (1/x_i))",
    ),
}


def mle(model):
    return derive.mle_stages(*STAGES[model])


def working(model):
    return derive.worked(mle(model), SYMBOLS)


def estimate(mle, xs):
    return mle.at(x=xs)


def sharpness(model):
    return {"rayleigh": 4, "erlang": 2}.get(model, 1)


def curvature(model, xs, estimate):
    n, t = len(xs), estimate
    if model == "rayleigh":
        return 2 * n / t**2 - 3 * sum(x**2 for x in xs) / t**4
    if model == "weibull":
        return n / t**2 - 2 * sum(x**3 for x in xs) / t**3
    return -sharpness(model) * n / t**2


@accept(curvature)
def simplified_first(answer, sharpness, xs, estimate):
    """Removing the sums before putting in a rounded estimate can change the last figure."""
    wanted = Fraction(float(-sharpness * len(xs) / estimate**2))
    expect(
        abs(Fraction(float(answer)) - wanted) <= half_unit(wanted, 3),
        "Differentiate the slope again, put in your estimate, and round last.",
    )


def grid_search_mle(density, x, candidates):
    return max(candidates, key=lambda candidate: np.log(density(x, candidate)).sum())


@mistake(mle, says="A function of the sum is not the sum of that function of each sample.")
def sum_moved_inside(model):
    return {
        "rayleigh": "(sum_i x_i)/sqrt(2*n)",
        "lomax": "n/log(1 + sum_i x_i)",
        "weibull": "(sum_i x_i)^3/n",
        "frechet": "n*(sum_i x_i)",
    }.get(model)


@mistake(curvature, says="Check the sign: which way does a curve bend at its top?", credit=0.5)
def sign_lost(curvature):
    return -curvature


@mistake(curvature, says="That is the value per sample. The log-likelihood sums.", credit=0.5)
def per_sample(curvature, xs):
    return curvature / len(xs)


@mistake(grid_search_mle, says="A long product underflows to 0 for every candidate.", credit=0.5)
def underflows(density, x, candidates):
    return max(candidates, key=lambda candidate: density(x, candidate).prod())


def likelihood(model, xs):
    pdf = {
        "rayleigh": lambda x: x / theta**2 * sympy.exp(-(x**2) / (2 * theta**2)),
        "lomax": lambda x: theta / (1 + x) ** (theta + 1),
        "erlang": lambda x: theta**2 * x * sympy.exp(-theta * x),
        "weibull": lambda x: 3 * x**2 / theta * sympy.exp(-(x**3) / theta),
        "frechet": lambda x: theta / x**2 * sympy.exp(-theta / x),
    }[model]
    return sympy.prod(map(pdf, xs))


@proof(mle)
def by_calculus(model):
    return derive.by_calculus(likelihood(model, derive.SAMPLE))


@proof(estimate)
def by_maximising(likelihood):
    return derive.peak(likelihood)


@proof(curvature)
def by_differentiating_twice(likelihood):
    return logarithm(likelihood).diff(theta).diff(theta).subs(theta, derive.peak(likelihood))


@proof(grid_search_mle)
def by_exact_products(density, x, candidates):
    def product(candidate):
        return sympy.prod(sympy.Rational(density(float(each), float(candidate))) for each in x)

    return sorted(candidates, key=product)[-1]
