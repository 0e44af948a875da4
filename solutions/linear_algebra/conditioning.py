import numpy as np
import sympy

from autograder import mistake, proof, where
from solutions.linear_algebra._spectra import principal_axes, singular_values_of

explanation = r"""
$\kappa(X)=<<sigma[0]>>/<<sigma[2]|decimal>>=<<kappa|decimal>>$.

With $X=U\Sigma V^\top$, least squares gives $w(y)=\sum_j\frac{u_j^\top y}{\sigma_j}v_j$. This is
linear in $y$, so each component of $e$ is divided by its singular value. The weights move by
$<<shifts|map("decimal")|terms(["v_1", "v_2", "v_3"])>>$, whose length is about $<<moved|sig>>$.

The worst change lies wholly along $u_3$, and moves them by
$<<budget|decimal>>/<<sigma[2]|decimal>>=<<worst|decimal>>$. `worst_noise` returns that vector: the
last column of $U$ in the *thin* SVD. The further columns of a full $U$ do not move the weights.

Scaling a matrix scales all its singular values alike, and inverting it takes their reciprocals;
neither changes the ratio. Those of $X^\top X$ are the $\sigma_j^2$, and adding $cI$ adds $c$ to
each. So $\kappa\left(<<matrix>>\right)=<<related>>$.
"""


def kappa(sigma):
    return sigma[0] / sigma[-1]


def shifts(noise, sigma):
    return [each / value for each, value in zip(noise, sigma, strict=True)]


def moved(shifts):
    return sympy.sqrt(sum(shift**2 for shift in shifts))


def worst(budget, sigma):
    return budget / sigma[-1]


def related(target):
    return {"ridge": "(a^2 + c)/(b^2 + c)", "scaled": "a/b"}.get(target, "a^2/b^2")


def worst_noise(X):
    return np.linalg.svd(X, full_matrices=False)[0][:, -1]


@mistake(kappa, says=r"That is the condition number of $X^\top X$.")
def of_the_gram_matrix(sigma):
    return kappa(sigma) ** 2


@mistake(moved, says="$X$ takes weights to targets. Going from targets to weights undoes it.")
def multiplied(noise, sigma):
    return moved(shifts(noise, [1 / value for value in sigma]))


@mistake(worst, says="The condition number compares *relative* changes. This one is absolute.")
def by_the_condition_number(budget, kappa):
    return budget * kappa


@mistake(related, says=r"$X^\top X$ does not have the same singular values as $X$.")
def not_squared(target):
    return {"ridge": "(a + c)/(b + c)", "scaled": None}.get(target, "a/b")


@mistake(worst_noise, says="Noise along a singular vector is *divided* by its singular value.")
def largest_value(X):
    return np.linalg.svd(X)[0][:, 0]


LEFT = sympy.Matrix([[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]) / 2
RIGHT = sympy.Matrix([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) / 3


def data(sigma):
    return LEFT * sympy.diag(*sigma) * RIGHT.T


def solver(data):
    return (data.T * data).solve(data.T)


@proof(kappa)
def by_operator_norms(data, solver):
    return singular_values_of(data)[0] * singular_values_of(solver)[0]


@proof(moved)
def by_the_normal_equations(solver, noise):
    return (solver * LEFT * sympy.Matrix(noise)).norm()


@proof(worst)
def by_the_solvers_norm(solver, budget):
    return budget * singular_values_of(solver)[0]


@proof(related)
def by_stretching_each_axis(target):
    b, gap, c = sympy.symbols("b g c", positive=True)
    X = LEFT[:, :2] * sympy.diag(b + gap, b)
    gram = X.T * X
    M = {
        "gram": c * gram,
        "ridge": gram + c * sympy.eye(2),
        "scaled": c * X,
        "inverse": (c * gram).inv(),
    }
    # The columns are orthogonal, so their lengths are the singular values.
    first, second = (
        sympy.sqrt(sympy.factor(each)) for each in (M[target].T * M[target]).diagonal()
    )
    ratio = first / second if sympy.factor(first - second).is_positive else second / first
    return where(ratio, a=b + gap)


@proof(worst_noise)
def by_rotation(X):
    return (X * principal_axes(X.T * X).col(1)).normalized() if X.cols == 2 else None
