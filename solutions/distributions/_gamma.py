"""Gamma, Beta and Dirichlet integrals, for proofs."""

from functools import cache

import sympy


@cache
def simplex_integral(*powers):
    """The integral of the product of t_k^powers[k] over the simplex, one coordinate at a time."""
    t, room = sympy.symbols("t room")
    inner = room ** powers[-1]
    for power in powers[-2::-1]:
        integral = sympy.Poly(t**power * inner.subs(room, room - t), t, room).integrate(t)
        inner = integral.as_expr().subs(t, room)
    return inner.subs(room, 1)


@cache
def gamma_integral():
    """The integral of x^(a - 1) exp(-r x) over x > 0, as a function of a and r."""
    x, a, r = sympy.symbols("x a r", positive=True)
    area = sympy.integrate(x ** (a - 1) * sympy.exp(-r * x), (x, 0, sympy.oo))
    return sympy.Lambda((a, r), area)
