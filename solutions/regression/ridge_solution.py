import numpy as np

from autograder import mistake, proof, stage, where
from solutions.optimization._calculus import quadratic_minimiser, slopes, squared_errors, unknowns
from solutions.optimization._formulas import combination

explanation = r"""
<% set k = [scale]|terms(["\\lambda"]) %>
Half the gradient is $X^\top(Xw-y)+<<k>> w$, which is 0 when $(X^\top X+<<k>> I)w=X^\top y$. That
matrix is positive definite, so $w=<<minimiser>>$. Here $X^\top X=<<X.T*X>>$ and
$X^\top y=<<X.T*y>>$, so $w=<<weights>>$. The code solves the same system with `np.linalg.solve`.
"""


def minimiser(scale):
    k = combination((scale, "lambda"))
    return [
        stage("objective", f"norm(X*w - y)^2 + {k}*norm(w)^2"),
        stage("gradient", f"2*X^T*(X*w - y) + 2*{k}*w"),
        stage("minimiser", f"inv(X^T*X + {k}*I)*X^T*y"),
    ]


def weights(minimiser, X, y, strength):
    return minimiser.at(X=X, y=y, lambda_=strength)


def ridge_weights(X, y, penalty):
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


@mistake(ridge_weights, says="The errors are summed, so the penalty is not scaled by `n`.")
def penalty_scaled(X, y, penalty):
    return ridge_weights(X, y, penalty * len(y))


@proof(ridge_weights)
def by_minimising(X, y, penalty):
    return quadratic_minimiser(lambda w: squared_errors(X, y, w) + penalty * w.dot(w), X.cols)


@proof(weights)
def weights_by_minimising(X, y, strength, scale):
    return by_minimising(X, y, scale * strength)


@proof(minimiser)
def by_calculus(scale):
    X, y, w, (k,) = unknowns("x", 2, 2), unknowns("y", 2), unknowns("w", 2), unknowns("k", 1)
    loss = squared_errors(X, y, w) + scale * k * w.dot(w)
    stages = [loss, slopes(loss, w), by_minimising(X, y, scale * k)]
    return [where(value, X=X, y=y, w=w, lambda_=k) for value in stages]
