import numpy as np
import pytest
import sympy
from scipy import linalg, optimize, special
from sklearn.linear_model import SGDRegressor

from problems.optimization import closed_form


def test_updates_in_five_epochs(answer):
    assert answer("optimization/epochs", "updates", samples=4096, size=32, epochs=5) == 640


def test_minimum_of_a_shifted_square(answer):
    assert answer("optimization/closed_form", "minimiser", centre=3, penalty=0) == 3


def test_square_plus_exponential_is_convex_with_no_closed_form(answer):
    w = sympy.Symbol("w", real=True)
    f = w**2 + sympy.exp(w)
    assert answer("optimization/convexity", "convex", candidates=[f]) == {0}
    assert answer("optimization/closed_form", "solvable", shapes=[f], values=[1]) == set()


def test_every_closed_form_candidate_is_convex():
    w = sympy.Symbol("w", positive=True)
    for f in [*closed_form.SHAPES, *closed_form.GENERAL]:
        point = w if f.has(sympy.log) else closed_form.W
        curvature = f.diff(closed_form.W, 2).subs(closed_form.W, point)
        assert curvature.is_nonnegative, f


def test_bisection_agrees_with_scipy(trials):
    for arguments, expected in trials("optimization/closed_form", "minimise_by_bisection"):
        assert expected == pytest.approx(optimize.brentq(*arguments, maxiter=500), abs=1e-9)


def test_bisection_ends_where_floats_are_sparse(reference):
    minimise = reference("optimization/closed_form", "minimise_by_bisection")
    assert minimise(lambda w: w - 9e6 - 0.1, 0.0, 1e7) == pytest.approx(9e6 + 0.1, abs=1e-6)


def test_exact_line_search_agrees_with_scipy(answer):
    weights, w = np.array([3, 1]), np.array([1, -2])
    best = optimize.minimize_scalar(lambda eta: weights @ (w - eta * 2 * weights * w) ** 2)
    exact = answer("optimization/line_search", "exact", weights=[3, 1], w=sympy.Matrix(w))
    assert float(exact) == pytest.approx(best.x)


@pytest.mark.parametrize("sign", [1, -1])
def test_lagrange_point_and_multiplier_agree_with_scipy(answer, sign):
    givens = {"weights": [3, 2], "normal": [-1, 3], "level": 6, "sign": sign}
    best = optimize.minimize(
        lambda w: w**2 @ [3, 2],
        [0, 0],
        method="trust-constr",
        jac=lambda w: w * [6, 4],
        hess=lambda w: np.diag([6.0, 4.0]),
        constraints=optimize.LinearConstraint([[-1, 3]], 6, 6),
    )
    point = answer("optimization/lagrange_multiplier", "point", **givens)
    multiplier = answer("optimization/lagrange_multiplier", "multiplier", **givens)
    assert [float(each) for each in point] == pytest.approx(best.x)
    assert float(sign * multiplier) == pytest.approx(best.v[0].item())


def test_nearest_point_agrees_with_scipy(trials):
    for (z, a, b), expected in trials("optimization/lagrange_multiplier", "nearest_on_hyperplane"):
        shortest_move, *_ = linalg.lstsq(a[None], [b - a @ z])
        assert expected == pytest.approx(z + shortest_move)


@pytest.mark.parametrize("steps", [1, 3])
def test_newton_steps_agree_with_scipy(reference, steps):
    def slope(w):
        return 2 * w + np.exp(w)

    def curvature(w):
        return 2 + np.exp(w)

    iterate = reference("optimization/newton_step", "newton_iterate")
    ours = iterate(slope, lambda w: np.diag(curvature(w)), np.array([2.0]), steps)
    assert ours == pytest.approx([optimize.newton(slope, 2, curvature, maxiter=steps, disp=False)])


def test_quadratic_gradient_agrees_with_scipy(trials):
    cases = trials("optimization/quadratic_forms", "quadratic_derivatives")
    for (A, b, w), (gradient, _) in cases:
        numeric = optimize.approx_fprime(w, lambda v, A=A, b=b: v @ A @ v + b @ v)
        assert gradient == pytest.approx(numeric, abs=1e-5)


def test_logistic_update_agrees_with_scipy(trials):
    for (X, y, w, eta), expected in trials("optimization/logistic_step", "logistic_update"):
        assert expected == pytest.approx(w - eta * (special.expit(X @ w) - y) @ X / len(y))


def test_an_epoch_of_single_samples_agrees_with_scikit_learn(trials, reference):
    epoch = reference("optimization/minibatch_sgd", "sgd_epoch")
    for (X, y, w, eta, _, order), _ in trials("optimization/minibatch_sgd", "sgd_epoch"):
        model = SGDRegressor(penalty=None, fit_intercept=False, shuffle=False, max_iter=1, tol=None)
        model.set_params(learning_rate="constant", eta0=eta)
        model.fit(X[order], y[order], coef_init=w.copy())
        assert epoch(X, y, w, eta, 1, order) == pytest.approx(model.coef_)
