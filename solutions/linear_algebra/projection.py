import numpy as np
import sympy

from autograder import mistake, proof, stage, where
from solutions.linear_algebra._symbols import generic

explanation = r"""
The projection is the multiple of $u$ that leaves a remainder orthogonal to $u$:
$$\frac{u^\top x}{u^\top u}u=\frac{<<u.dot(x)>>}{<<u.dot(u)>>}<<u>>=<<shadow>>.$$
The remainder $<<x - shadow>>$ has length about $<<distance|sig>>$.

Cauchy-Schwarz says $|u^\top z|\le\|u\|\|z\|$, with equality when $z$ is parallel to $u$. So
$u^\top z$ ranges over $\pm<<radius>>\sqrt{<<u.dot(u)>>}$. The answer is about $<<extreme|sig>>$.

Expanded, $f(t)=\|<<names[0]>>\|^2<<sign>>2t\,a^\top b+t^2\|<<names[1]>>\|^2$ is an upward parabola.
Its derivative $2t\|<<names[1]>>\|^2<<sign>>2a^\top b$ vanishes at $t=<<best_multiple>>$. Since $f$
is not negative there, $(a^\top b)^2\le\|a\|^2\|b\|^2$: this proves the Cauchy-Schwarz inequality.

In `project_rows`, `X @ u / (u @ u)` holds every row's multiple, and its outer product with $u$
holds the projections.
"""


def shadow(x, u):
    return u.dot(x) / u.dot(u) * u


def distance(x, shadow):
    return (x - shadow).norm()


def extreme(u, radius, greatest):
    return (radius if greatest else -radius) * u.norm()


def best_multiple(names, sign):
    p, q = names
    return [
        stage("objective", f"{p}^T {p} {sign} 2 t {p}^T {q} + t^2 {q}^T {q}"),
        stage("derivative", f"2 t {q}^T {q} {sign} 2 {p}^T {q}"),
        stage("minimiser", f"{'-' if sign == '+' else ''}({p}^T {q})/({q}^T {q})"),
    ]


def project_rows(X, u):
    return np.outer(X @ u, u) / u.dot(u)


@mistake(shadow, says="That formula needs a vector of length 1, and $u$ is not one.")
def unit_length_assumed(x, u):
    return u.dot(x) * u


@mistake(shadow, says="That projects $u$ onto $x$. The result must be a multiple of $u$.")
def roles_exchanged(x, u):
    return shadow(u, x)


@mistake(distance, says="That is the length of the projection, not of what is left over.")
def length_of_the_projection(shadow):
    return shadow.norm()


@mistake(extreme, says="Cauchy-Schwarz multiplies the norms, not their squares.")
def squared_norm(u, radius, greatest):
    return extreme(u, radius, greatest) * u.norm()


@mistake(project_rows, says="`u` need not have length 1.")
def not_normalised(X, u):
    return np.outer(X @ u, u)


@proof(shadow)
def by_minimising(x, u):
    t = sympy.Dummy()
    (best,) = sympy.Poly((x - t * u).dot(x - t * u), t).diff().all_roots()
    return best * u


@proof(distance)
def by_the_parallelogram(x, u):
    return x.cross(u).norm() / u.norm()


@proof(extreme)
def by_a_lagrange_multiplier(u, radius, greatest):
    """Stationary points on the sphere are z = t u."""
    t = sympy.Dummy()
    values = [root * u.dot(u) for root in sympy.roots((t * u).dot(t * u) - radius**2, t)]
    return max(values) if greatest else min(values)


@proof(best_multiple)
def by_calculus(names, sign):
    t, vectors = sympy.Symbol("t", real=True), {name: generic(name, 3) for name in names}
    gap = vectors[names[0]] + (t if sign == "+" else -t) * vectors[names[1]]
    slope = gap.dot(gap).diff(t)
    high, low = sympy.Poly(slope, t).all_coeffs()
    return [where(value, **vectors) for value in (gap.dot(gap), slope, -low / high)]


@proof(project_rows)
def row_by_row(X, u):
    return sympy.Matrix.vstack(*(by_minimising(X.row(i).T, u).T for i in range(X.rows)))
