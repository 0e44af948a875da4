import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error


def floats(values):
    return np.array(list(values), dtype=float)


def test_predictions_match_scikit_learn(trials):
    for (X, w), expected in trials("regression/linear_prediction", "predict_with_intercept"):
        model = LinearRegression()
        model.intercept_, model.coef_ = w[0], w[1:]
        assert_allclose(expected, model.predict(X))


def test_candidate_losses_are_half_the_mean_squared_error(trials):
    for (X, y, W), expected in trials("regression/matrix_form", "candidate_losses"):
        assert_allclose(expected, [mean_squared_error(y, X @ w) / 2 for w in W])


def test_the_fitted_line_matches_scipy(answer):
    xs, ys = [-1, 0, 2, 4], [3, 1, 2, -2]
    givens = {"xs": xs, "y": sympy.Matrix(ys), "first": True, "scale": "sum"}
    fit = stats.linregress(xs, ys)
    line = answer("regression/normal_equations", "line", **givens)
    assert_allclose(floats(line), [fit.intercept, fit.slope])


def test_least_squares_weights_match_scikit_learn(trials):
    for (X, y), expected in trials("regression/normal_equations", "least_squares_weights"):
        model = LinearRegression(fit_intercept=False).fit(X, y)
        assert_allclose(X @ expected, model.predict(X), atol=1e-9)


def test_the_negative_log_likelihood_matches_scipy(trials):
    for (X, y, w, sigma), expected in trials("regression/gaussian_likelihood", "regression_nll"):
        assert expected == pytest.approx(-stats.norm.logpdf(y, X @ w, sigma).sum())


def test_a_shared_prior_is_ridge_and_an_infinite_one_is_no_penalty(reference):
    estimate = reference("regression/gaussian_prior", "map_regression_weights")
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9, 3)), rng.normal(size=9)
    ridge = Ridge(alpha=16).fit(X, y)
    weights = estimate(np.column_stack([np.ones(9), X]), y, 2, np.array([np.inf, 0.5, 0.5, 0.5]))
    assert_allclose(weights, [ridge.intercept_, *ridge.coef_])


def test_ridge_weights_match_scikit_learn(trials):
    for (X, y, penalty), expected in trials("regression/ridge_solution", "ridge_weights"):
        assert_allclose(expected, Ridge(alpha=penalty, fit_intercept=False).fit(X, y).coef_)


@pytest.mark.parametrize("asked", ["fraction", "multiple"])
def test_shrinkage_matches_scikit_learn(answer, asked):
    sigma, before = [5, 2, 1], [3, -4, 7]
    U, V = stats.ortho_group.rvs(3, size=2, random_state=0)
    X = U * sigma @ V.T
    ridge = Ridge(alpha=6, fit_intercept=False).fit(X, X @ V @ before)
    givens = {"sigma": sigma, "unpenalised": before, "strength": 2, "scale": 3, "asked": asked}
    after = answer("regression/ridge_solution", "shrunk", **givens)
    assert_allclose(floats(after), V.T @ ridge.coef_)


def test_the_learned_deviation_matches_scipy(answer):
    ys, fitted = [4, 9, 1, 6], [2, 8, 5, 5]
    givens = {"ys": ys, "fitted": fitted, "parameter": "standard deviation", "averaged": False}
    learned = answer("regression/learned_variance", "learned", **givens)
    assert float(learned) == pytest.approx(stats.norm.fit(np.subtract(ys, fitted), floc=0)[1])


def test_the_heteroscedastic_loss_matches_scipy(reference):
    y, means, logs = np.random.default_rng(0).normal(size=(3, 5))

    def loss(both):
        return -stats.norm.logpdf(y, both[:5], np.exp(both[5:] / 2)).mean()

    value, *gradients = reference("regression/learned_variance", "heteroscedastic_loss")(
        y, means, logs
    )
    point = np.append(means, logs)
    assert value == pytest.approx(loss(point))
    assert_allclose(np.concatenate(gradients), optimize.approx_fprime(point, loss), atol=1e-5)
