"""Calculus from the definitions, for proofs."""

import sympy


def unknowns(name, rows, columns=1):
    """A matrix of real symbols."""
    return sympy.Matrix(rows, columns, sympy.symbols(f"{name}_:{rows * columns}", real=True))


def at(expression, v, point):
    return expression.xreplace(dict(zip(v, map(sympy.S, point), strict=True)))


def slopes(expression, v):
    return v.applyfunc(expression.diff)


def gradient_at(objective, point):
    """Differentiate a function of a matrix, entry by entry."""
    v = unknowns("v", *point.shape)
    return at(slopes(objective(v), v), v, point)


def quadratic_minimiser(objective, size):
    """The one stationary point of a quadratic function of a vector."""
    v = unknowns("v", size)
    (point,) = sympy.linsolve(list(slopes(objective(v), v)), list(v))
    return sympy.Matrix(point)


def descend(objective, point, eta, steps=1):
    """Gradient descent. Irrational iterates are kept to 50 digits, so that they stay small."""
    v = unknowns("v", *point.shape)
    gradient = slopes(objective(v), v)
    for _ in range(steps):
        point = point - eta * at(gradient, v, point)
        point = point.applyfunc(lambda entry: entry if entry.is_Rational else entry.evalf(50))
    return point


def squared_errors(X, y, w):
    return sum((X.row(i).dot(w) - y[i]) ** 2 for i in range(X.rows))


def bernoulli_nll(X, y, w):
    """Minus the log-likelihood of labels 0 and 1, when the odds of a 1 are exp(x·w)."""
    against = [-z if label else z for z, label in zip(X @ w, y, strict=True)]
    return sum(sympy.log(1 + sympy.exp(z)) for z in against)
