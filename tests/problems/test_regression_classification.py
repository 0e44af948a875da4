import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import log_loss, roc_curve
from sklearn.preprocessing import PolynomialFeatures


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(60, 3))


def test_monomials_match_scikit_learn(trials):
    for (X, degree), expected in trials("regression/polynomial_features", "monomial_features"):
        np.testing.assert_allclose(expected, PolynomialFeatures(degree).fit_transform(X))


@pytest.mark.parametrize("top", [2, 3, 4])
def test_feature_counts_match_scikit_learn(answer, top):
    families = {
        "all": PolynomialFeatures(top),
        "varying": PolynomialFeatures(top, include_bias=False),
        "top": PolynomialFeatures((top, top), include_bias=False),
        "plain": PolynomialFeatures(top, interaction_only=True),
    }
    for family, features in families.items():
        count = answer("regression/polynomial_features", "count", family=family, top=top, inputs=7)
        assert count == features.fit(np.ones((1, 7))).n_output_features_


def test_cross_entropy_matches_scikit_learn(answer):
    xs, ys = [-1, 0, 2], [1, -1, 1]
    loss = answer("regression/cross_entropy", "loss", slope=2, bias=-1, xs=xs, ys=ys, unit="nats")
    assert float(loss) == pytest.approx(log_loss(ys, special.expit(2 * np.array(xs) - 1)))


def test_logistic_training_reaches_the_fit_of_scikit_learn(reference, X):
    y, train = np.arange(60) % 2, reference("regression/logistic_training", "train_logistic")
    model = LogisticRegression(C=1 / (2 * 0.05 * 60), fit_intercept=False, tol=1e-10).fit(X, y)
    w, loss = train(X, y, np.zeros(3), 0.05, 1.0, 300)
    np.testing.assert_allclose(w, model.coef_[0], atol=1e-6)
    assert loss == pytest.approx(log_loss(y, model.predict_proba(X)))


def test_softmax_loss_matches_scipy(trials):
    for (X, y, W), (loss, _) in trials("regression/softmax_regression", "softmax_objective"):
        logs = special.log_softmax(X @ W.T, axis=1)
        assert loss == pytest.approx(-logs[np.arange(len(y)), y].mean())


def test_softmax_gradient_vanishes_at_the_fit_of_scikit_learn(reference, X):
    y = np.arange(60) % 4
    W = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(X, y).coef_
    _, gradient = reference("regression/softmax_regression", "softmax_objective")(X, y, W)
    np.testing.assert_allclose(gradient, 0, atol=1e-6)


def test_poisson_loss_matches_scipy(trials):
    for (X, y, t, w), (loss, _) in trials("regression/poisson_regression", "poisson_objective"):
        assert loss == pytest.approx(-stats.poisson.logpmf(y, t * np.exp(X @ w)).mean())


def test_poisson_gradient_vanishes_at_the_fit_of_scikit_learn(reference, X):
    y, t = np.arange(60) % 5, np.linspace(1, 3, 60)
    model = PoissonRegressor(alpha=0, fit_intercept=False, tol=1e-10).fit(X, y / t, t)
    objective = reference("regression/poisson_regression", "poisson_objective")
    np.testing.assert_allclose(objective(X, y, t, model.coef_)[1], 0, atol=1e-6)


@pytest.mark.parametrize(("under", "over"), [(1, 9), (1, 2), (3, 1), (9, 1)])
def test_the_asymmetric_optimum_is_a_quantile(answer, under, over):
    table = {"values": [0, 2, 3, 7, 9], "masses": [0.15, 0.25, 0.2, 0.25, 0.15]}
    best = answer("regression/optimal_predictor", "for_asymmetric", under=under, over=over, **table)
    label = stats.rv_discrete(values=tuple(table.values()))
    assert int(best) == label.ppf(under / (under + over))


@pytest.mark.parametrize(
    ("kind", "phi"),
    [
        ("exponential", lambda m: np.exp(-m)),
        ("logistic", lambda m: -special.log_expit(m)),
        ("squared", lambda m: (1 - m) ** 2),
    ],
)
def test_the_best_score_matches_scipy(answer, kind, phi):
    best = answer("regression/surrogate_costs", "best_score", kind=kind, weight=3, heavy=1)
    found = optimize.minimize_scalar(lambda s: 3 * 0.5 * phi(s) + 0.5 * phi(-s)).x
    assert float(best.at(p=0.5)) == pytest.approx(found, abs=1e-6)


def test_the_least_cost_lies_on_the_roc_curve(reference, X):
    scores, y = X[:, 0].round(1), np.where(X[:, 0] + X[:, 1] > 0, 1, -1)
    alarms, hits, _ = roc_curve(y, scores)
    costs = 2 * alarms * np.mean(y == -1) + 3 * (1 - hits) * np.mean(y == 1)
    least = reference("regression/surrogate_costs", "least_threshold_cost")(scores, y, 2, 3)
    assert least == pytest.approx(costs.min())
