import sympy

from autograder import mistake, proof, where
from solutions.linear_algebra._symbols import generic

explanation = r"""
A row times a column is a number:
$$u^\top v=<% for a, b in zip(u, v) %><<"+" if not loop.first else "">><<a|paren>>\cdot<<b|paren>>
<% endfor %>=<<inner>>.$$
A column times a row is a matrix, which holds every product of an entry of each:
$$M=<<pair[0]>><<pair[1].T>>=<<outer>>.$$
In $MM$ the row of the first factor meets the column of the second, and gives the number
$u^\top v$. So each further factor of $M$ multiplies by it, and
$c=<<inner|paren>>^<<power - 1>>=<<multiple>>$.

A matrix product sums over its inner index. That index must run over
<<"the coordinates" if "inner" in target else "the samples">>, and the samples are the <<layout>>,
so the product is $<<stacked>>$. `weighted_outer_sum` sums over the rows, after scaling row $i$ of
one matrix by $c_i$: `X.T @ (c[:, None] * Y)`.
"""


def pair(u, v, u_first):
    return (u, v) if u_first else (v, u)


def inner(u, v):
    return u.dot(v)


def outer(pair):
    return pair[0] @ pair[1].T


def multiple(inner, power):
    return inner ** (power - 1)


def stacked(target, layout):
    left, right = "XY" if target in ("xy", "inner") else "YX"
    over_rows = ("inner" in target) == (layout == "columns")
    return f"{left}^T {right}" if over_rows else f"{left} {right}^T"


def weighted_outer_sum(X, Y, c):
    return X.T * c @ Y


@mistake(outer, says="That is the transpose. The first vector decides how the *rows* are scaled.")
def transposed(pair):
    return pair[1] @ pair[0].T


@mistake(multiple, says="One factor of $M$ stays on the right-hand side. Count the others.")
def one_factor_too_many(inner, power):
    return inner**power


@mistake(stacked, says="That product sums over the other index. Check how the vectors are stacked.")
def other_layout(target, layout):
    return stacked(target, "rows" if layout == "columns" else "columns")


@mistake(weighted_outer_sum, says="Each term has its weight once: scale `X` or `Y`, not both.")
def weighted_twice(X, Y, c):
    return weighted_outer_sum(X, Y, c**2)


@proof(inner)
def by_polarisation(u, v):
    return sum((a + b) ** 2 - (a - b) ** 2 for a, b in zip(u, v, strict=True)) / 4


@proof(outer)
def by_entries(u, v, u_first):
    return sympy.Matrix(3, 3, lambda i, j: u[i] * v[j] if u_first else v[i] * u[j])


@proof(multiple)
def by_raising_to_the_power(u, v, u_first, power):
    M = by_entries(u, v, u_first)
    (ratio,) = {a / b for a, b in zip(M**power, M, strict=True)}
    return ratio


@proof(stacked)
def by_stacking(target, layout):
    X, Y = generic("x", 2, 3), generic("y", 2, 3)
    xs, ys = ([each.col(i) for i in range(3)] for each in (X, Y))
    first, second = (xs, ys) if target in ("xy", "inner") else (ys, xs)
    if "inner" in target:
        value = sympy.Matrix(3, 3, lambda i, j: first[i].dot(second[j]))
    else:
        value = sum((a * b.T for a, b in zip(first, second, strict=True)), sympy.zeros(2))
    return where(value, X=X, Y=Y) if layout == "columns" else where(value, X=X.T, Y=Y.T)


@proof(weighted_outer_sum)
def term_by_term(X, Y, c):
    terms = (c[i] * X.row(i).T * Y.row(i) for i in range(X.rows))
    return sum(terms, sympy.zeros(X.cols, Y.cols))
