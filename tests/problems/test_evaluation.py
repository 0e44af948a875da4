"""The evaluation problems, against scikit-learn and simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error, zero_one_loss
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures


def held_out_errors(model, X, y, folds):
    return -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error")


@pytest.mark.parametrize(
    ("problem", "part", "metric"),
    [
        ("evaluation/squared_test_error", "held_out_mse", mean_squared_error),
        ("evaluation/zero_one_test_error", "held_out_zero_one", zero_one_loss),
    ],
)
def test_test_errors(trials, problem, part, metric):
    for (f, X, y), expected in trials(problem, part):
        assert_allclose(expected, metric(y, [f(x) for x in X]))


def test_errors_by_degree(trials):
    for (x, y, u, v, _), table in trials("evaluation/degree_curves", "errors_by_degree"):
        for degree, row in enumerate(table):
            model = make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(x[:, None], y)
            errors = [mean_squared_error(b, model.predict(a[:, None])) for a, b in [(x, y), (u, v)]]
            assert_allclose(row, errors, atol=1e-10)


def test_k_fold_error(reference):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(23, 3)), rng.normal(size=23)
    k_fold_error = reference("evaluation/cross_validation", "k_fold_error")
    ours = k_fold_error(lambda X, y: Ridge().fit(X, y).predict, X, y, 5)
    assert_allclose(ours, held_out_errors(Ridge(), X, y, KFold(5)).mean())


def test_cross_validation_of_the_mean(answer):
    labels, X = [9, 3, 8, 8, 1, 3], np.zeros((6, 1))
    errors = answer("evaluation/cross_validation", "fold_errors", labels=labels, folds=3)
    assert_allclose(
        list(map(float, errors)), held_out_errors(DummyRegressor(), X, labels, KFold(3))
    )
    formula = answer("evaluation/cross_validation", "leave_one_out", divisor="n")
    theirs = held_out_errors(DummyRegressor(), X, labels, LeaveOneOut()).mean()
    assert_allclose(float(formula.at(n=6, V=np.var(labels))), theirs)


def test_the_risk_of_ridge_by_simulation(answer):
    x = np.array([[1.0], [-2.0], [2.0]])
    labels = 2 * x + np.random.default_rng(0).normal(0, 3, size=(3, 100_000))
    estimates = Ridge(alpha=3 * 0.5, fit_intercept=False).fit(x, labels).coef_
    risk = answer("evaluation/penalty_helps", "risk", divisor="n")
    stated = risk.at(n=3, S=9, w=2, sigma=3, lamda=0.5)
    assert_allclose(float(stated), np.mean((estimates - 2) ** 2), rtol=0.02)


def test_the_stated_test_error_of_least_squares_by_simulation(answer):
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(12, 5)), rng.normal(size=(12, 1))
    model = LinearRegression(fit_intercept=False)
    bias = mean_squared_error(truth, model.fit(X, truth).predict(X))
    seen, fresh = truth + rng.normal(0, 2, size=(2, 12, 20_000))
    stated = answer("evaluation/fit_regimes", "lowest", noise=4, sizes=[5], biases=[bias], count=12)
    assert_allclose(float(stated), mean_squared_error(fresh, model.fit(X, seen).predict(X)), 0.02)
