"""What the proofs know about a density in theta, starting from its definition."""

from functools import cache
from itertools import product

import sympy

theta = sympy.Symbol("theta", real=True)


def logarithm(density):
    return sympy.expand_log(sympy.log(density), force=True)


@cache
def score(density):
    """The derivative of the log-density, which no normalising constant can change."""
    return sympy.cancel(logarithm(density).diff(theta))


def mode(density):
    """The stationary point of a density whose score has a linear numerator."""
    slope, offset = sympy.Poly(sympy.numer(score(density)), theta).all_coeffs()
    return sympy.cancel(-offset / slope)


def expectation(polynomial, density, edge=1):
    """Integrate by parts against a Beta, Gamma or Gaussian density, which need not be normalised.

    `edge` vanishes at the finite ends of the support, so the derivative of
    edge * theta^k * density integrates to 0. Each such identity lowers the degree by one.
    """
    rest = sympy.Poly(polynomial, theta, field=True)
    drift = sympy.cancel(edge * score(density))
    while rest.degree() > 0:
        power = theta ** (rest.degree() - 1)
        null = sympy.Poly((edge * power).diff(theta) + power * drift, theta, field=True)
        rest -= null.monic() * rest.LC()
    return rest.as_expr()


def mean_and_variance(density, edge=1):
    mean = expectation(theta, density, edge)
    return mean, sympy.cancel(expectation(theta**2, density, edge) - mean**2)


def beta_kernel(a, b):
    return theta ** (a - 1) * (1 - theta) ** (b - 1)


def gamma_kernel(shape, rate):
    return theta ** (shape - 1) * sympy.exp(-rate * theta)


def gaussian_kernel(x, mean, variance):
    return sympy.exp(-((x - mean) ** 2) / (2 * variance))


def gaussian(x, mean, variance):
    return gaussian_kernel(x, mean, variance) / sympy.sqrt(2 * sympy.pi * variance)


def bernoulli(x, p=theta):
    return p**x * (1 - p) ** (1 - x)


def poisson(x, rate=theta):
    return rate**x * sympy.exp(-rate) / sympy.factorial(x)


def beta_parameters(density):
    """The powers of theta and of 1 - theta are the residues of the score."""
    return [sympy.cancel(score(density) * (theta - end)).subs(theta, end) + 1 for end in (0, 1)]


def gamma_parameters(density):
    """The shape and the rate."""
    slope, offset = sympy.Poly(sympy.cancel(theta * score(density)), theta).all_coeffs()
    return offset + 1, -slope


def average(quadratic, laws):
    """The mean over independent variables; `laws` gives each one's mean and standard deviation.

    Only two moments matter to a quadratic, so each variable may be its mean plus or minus that.
    """
    points = list(product(*((mean - spread, mean + spread) for mean, spread in laws.values())))
    values = (quadratic.xreplace(dict(zip(laws, point, strict=True))) for point in points)
    return sympy.expand(sum(values) / len(points))


def spread_of(linear, laws):
    """The variance, from its definition."""
    return average((linear - average(linear, laws)) ** 2, laws)
