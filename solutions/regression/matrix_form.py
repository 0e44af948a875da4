import numpy as np
import sympy

from autograder import mistake, proof, where
from solutions.optimization._calculus import squared_errors, unknowns
from solutions.regression._scales import divisor, scaled, without_half, without_mean

explanation = r"""
The inputs are the rows of $X$, so entry $i$ of $Xw$ is $w^\top x_i$.
A sum of squared entries is a squared norm: $L(w)=<<factor>>\|Xw-y\|^2$.

A diagonal matrix scales each entry of the error vector $e=Xw-y$ by its own factor, so the
weighted sum is $\sum_i c_i<<exponent>> e_i^2=e^\top C<<exponent>> e$.

Each square in $L$ expands to $w^\top x_ix_i^\top w-2y_ix_i^\top w+y_i^2$. Since $w$ is the same
in every term, it comes out of the sums: $L(w)=<<factor>>(w^\top Aw-2b^\top w+s)$.

Here $w^\top Aw=<<(inputs*point).dot(inputs*point)>>$, $b^\top w=<<targets.dot(inputs*point)>>$ and
$s=<<targets.dot(targets)>>$, so $L(w)=<<value>>$.

In `candidate_losses`, row $j$ of `W @ X.T - y` holds the errors of candidate $j$. Square them,
average along each row, and halve.
"""

QUADRATIC = "w^T*A*w - 2*b^T*w + s"


def exponent(power):
    return "" if power == 1 else f"^{{{power}}}"


def compact(scale):
    return scaled(scale, "norm(X*w - y)^2")


def weighted(power):
    middle = "*".join(["C" if power > 0 else "inv(C)"] * abs(power))
    return f"(X*w - y)^T*{middle}*(X*w - y)"


def summarised(scale):
    return scaled(scale, QUADRATIC)


def value(summarised, inputs, targets, point):
    A, b, s = inputs.T * inputs, inputs.T * targets, targets.dot(targets)
    return summarised.at(A=A, b=b, s=s, w=point, n=4)


def candidate_losses(X, y, W):
    return np.mean((W @ X.T - y) ** 2, axis=1) / 2


@mistake(weighted, says="Look at whether $c_i$ stands inside the square or outside it.")
def other_power(power):
    return weighted(2 * power if abs(power) == 1 else power // 2)


@mistake(compact, says="A norm is the square root of a sum of squares.", credit=0.25)
def norm_not_squared(scale):
    return scaled(scale, "norm(X*w - y)")


@mistake(compact, says=r"Keep the factor $\frac12$ that stands before the sum.", credit=0.5)
def half_dropped(scale):
    return without_half(scale) and compact(without_half(scale))


@mistake(compact, says="A squared norm adds up; it does not average.", credit=0.5)
def mean_dropped(scale):
    return without_mean(scale) and compact(without_mean(scale))


@mistake(summarised, says="Expanding a square gives two equal cross terms.", credit=0.25)
def one_cross_term(scale):
    return scaled(scale, "w^T*A*w - b^T*w + s")


@mistake(summarised, says="The factor before the sum multiplies every term.", credit=0.5)
def factor_dropped(scale):
    return None if scale == "sum" else QUADRATIC


@mistake(candidate_losses, says="The sum is divided by `2n`, not by `n`.", credit=0.5)
def not_halved(X, y, W):
    return 2 * candidate_losses(X, y, W)


@mistake(candidate_losses, says="That is the root mean squared error. This loss takes no root.")
def root_mean(X, y, W):
    return np.sqrt(2 * candidate_losses(X, y, W))


@proof(value)
def sample_by_sample(inputs, targets, point, scale):
    return squared_errors(inputs, targets, point) / divisor(scale, inputs.rows)


@proof(compact)
def entry_by_entry(scale):
    X, y, w = unknowns("x", 3, 2), unknowns("y", 3), unknowns("w", 2)
    return where(sample_by_sample(X, y, w, scale), X=X, y=y, w=w)


@proof(weighted)
def term_by_term(power):
    X, y, w, c = unknowns("x", 2, 2), unknowns("y", 2), unknowns("w", 2), unknowns("c", 2)
    total = sum(c[i] ** power * (X.row(i).dot(w) - y[i]) ** 2 for i in range(2))
    return where(total, X=X, y=y, w=w, C=sympy.diag(*c))


@proof(summarised)
def by_accumulating(scale):
    X, y, w = unknowns("x", 3, 2), unknowns("y", 3), unknowns("w", 2)
    A = sum((X.row(i).T * X.row(i) for i in range(3)), sympy.zeros(2))
    b = sum((y[i] * X.row(i).T for i in range(3)), sympy.zeros(2, 1))
    return where(sample_by_sample(X, y, w, scale), A=A, b=b, s=y.dot(y), w=w, n=3)


@proof(candidate_losses)
def one_at_a_time(X, y, W):
    return [squared_errors(X, y, W.row(j)) / (2 * X.rows) for j in range(W.rows)]
