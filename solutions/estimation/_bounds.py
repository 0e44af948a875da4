"""For proofs: tail bounds on an average of n samples, from Markov's inequality."""

from functools import cache

import sympy

from solutions.estimation._calculus import spread_of

N, EPSILON, SIGMA, WIDTH, DELTA = sympy.symbols("n epsilon sigma w delta", positive=True)


@cache
def markov_on_the_square():
    total = sympy.Dummy()
    return spread_of(total / N, {total: (0, sympy.sqrt(N) * SIGMA)}) / EPSILON**2


@cache
def markov_on_the_exponential():
    """One tail. By Hoeffding's lemma, E[exp(s (X - mu))] is at most exp(s^2 w^2 / 8)."""
    s = sympy.Dummy()
    exponent = sympy.Poly(N * s**2 * WIDTH**2 / 8 - s * N * EPSILON, s)
    (tightest,) = sympy.roots(exponent.diff(s))
    return sympy.exp(exponent.eval(tightest))


def solved_for(variable, bound):
    """Where a bound equals delta, if it is a power of the variable or the exponential of one."""
    level = DELTA
    factor, rest = bound.as_independent(variable)
    if isinstance(rest, sympy.exp):
        bound, level = -rest.exp, sympy.log(factor / DELTA)
    coefficient, power = bound.as_coeff_exponent(variable)
    return (level / coefficient) ** (1 / power)
