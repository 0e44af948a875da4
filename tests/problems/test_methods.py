"""The methods problems, against scipy and scikit-learn."""

from itertools import permutations

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import scipy.stats
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Perceptron
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeClassifier

from problems.methods.graphical_model import GRAPHS
from solutions.methods.graphical_model import reason, separated

# Several comparisons stop a solver after one step, on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3))
    return X, np.where(X.sum(axis=1) + rng.normal(size=40) > 0, 1, -1)


def test_pca(trials):
    for (X, k), directions in trials("methods/pca", "principal_directions"):
        assert_allclose(abs(directions @ PCA(k).fit(X).components_.T), np.eye(k), atol=1e-8)


def test_k_means(reference, data):
    X, _ = data
    ours = reference("methods/k_means", "k_means_rounds")(X, X[:4], 2)
    assert_allclose(ours, KMeans(4, init=X[:4], max_iter=2, tol=0).fit(X).cluster_centers_)


def test_em(trials):
    for (x, weights, means, variances), expected in trials("methods/em_step", "em_update"):
        model = GaussianMixture(
            len(means),
            covariance_type="spherical",
            reg_covar=1e-12,
            max_iter=1,
            init_params="random",
            weights_init=weights,
            means_init=means[:, None],
            precisions_init=1 / variances,
            random_state=0,
        ).fit(x[:, None])
        assert_allclose(expected, [model.weights_, model.means_[:, 0], model.covariances_], 1e-6)


def test_nearest_neighbours(reference, data):
    X, labels = data[0], np.arange(25) % 3
    ours = reference("methods/nearest_neighbours", "knn_vote")(X[:25], labels, X[25:], 4)
    assert_array_equal(ours, KNeighborsClassifier(4).fit(X[:25], labels).predict(X[25:]))


def test_best_threshold(reference, data):
    X, y = data[0][:, :1], (data[1] + 1) // 2
    ours = reference("methods/tree_split", "best_threshold")(X[:, 0], y)
    theirs = DecisionTreeClassifier(max_depth=1).fit(X, y).tree_.threshold[0]
    assert_array_equal(ours >= X, theirs >= X)


@pytest.mark.parametrize(("measure", "criterion"), [("gini", "gini"), ("bits", "entropy")])
def test_gain(answer, measure, criterion):
    stump = DecisionTreeClassifier(criterion=criterion)
    tree = stump.fit([[0], [0], [1], [1]], [1, 0, 1, 0], sample_weight=[5, 1, 2, 8]).tree_
    gain = answer("methods/tree_split", "gain", counts=(7, 9), lefts=[(5, 1)], measure=measure)
    assert_allclose(float(gain), tree.impurity @ [1, -6 / 16, -10 / 16])


def test_adaboost(reference, data):
    X, y = data
    model = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, y)
    weights = np.full(len(y), 1 / len(y))
    for stump, vote in zip(model.estimators_, model.estimator_weights_, strict=True):
        alpha, weights = reference("methods/adaboost_round", "boost_once")(
            weights, y, stump.predict(X)
        )
        assert_allclose(2 * alpha, vote)  # scikit-learn's votes have no factor of one half.


def test_hinge_subgradient(reference, data):
    X, y = data
    start = np.array([0.5, -1.0, 2.0, 0.3])

    def objective(v):
        return v[:3] @ v[:3] / 2 + 3 * len(y) * hinge_loss(y, X @ v[:3] + v[3])

    ours = reference("methods/svm_margin", "hinge_subgradient")(X, y, start[:3], start[3], 3)
    assert_allclose(np.append(*ours), scipy.optimize.approx_fprime(start, objective), rtol=1e-5)


def test_prototype_features(trials):
    for (X, prototypes, sigma), expected in trials("methods/kernels", "prototype_features"):
        assert_allclose(expected, rbf_kernel(X, prototypes, gamma=1 / (2 * sigma**2)))


def test_a_network(answer, reference, data):
    X, _ = data
    model = MLPRegressor(hidden_layer_sizes=(5, 4), max_iter=1, random_state=0).fit(X, X[:, :2])
    layers = [(W.T, b) for W, b in zip(model.coefs_, model.intercepts_, strict=True)]
    assert_allclose(
        reference("methods/network_forward", "forward_pass")(layers, X), model.predict(X)
    )
    count = answer("methods/network_forward", "count", widths=[3, 5, 4, 2])
    assert count == sum(W.size + b.size for W, b in layers)


def test_kl(trials):
    for (q, r), expected in trials("methods/kl_and_elbo", "kl_in_nats"):
        assert_allclose(expected, scipy.stats.entropy(q, r))


def test_naive_bayes(trials):
    for (X, y, queries, alpha), expected in trials("methods/naive_bayes", "naive_bayes_posteriors"):
        assert_allclose(expected, BernoulliNB(alpha=alpha).fit(X, y).predict_proba(queries))


def test_log_kde(reference, data):
    samples, queries, _ = data[0].T
    theirs = KernelDensity(bandwidth=0.4).fit(samples[:, None]).score_samples(queries[:, None])
    assert_allclose(reference("methods/kernel_density", "log_kde")(samples, queries, 0.4), theirs)


@pytest.mark.parametrize(
    ("kernel", "name"), [("box", "tophat"), ("triangle", "linear"), ("parabola", "epanechnikov")]
)
def test_compact_kernels(answer, kernel, name):
    xs = [1, 8, 10, 13, 19]
    ours = answer("methods/kernel_density", "density", kernel=kernel, xs=xs, h=4, query=10)
    model = KernelDensity(kernel=name, bandwidth=4).fit(np.c_[xs])
    assert_allclose(float(ours), np.exp(model.score([[10]])))


def test_stationary_distribution(trials):
    for (P,), expected in trials("methods/markov_chain", "stationary_distribution"):
        values, vectors = scipy.linalg.eig(P, left=True, right=False)
        fixed = vectors[:, values.real.argmax()].real
        assert_allclose(expected, fixed / fixed.sum(), rtol=1e-6)


def test_imputation(answer, reference, data):
    X = np.where(data[0] > 0.7, np.nan, data[0])
    imputer = reference("methods/imputation", "MeanImputer")()
    imputer.fit(X[:25])
    assert_allclose(imputer.transform(X[25:]), SimpleImputer().fit(X[:25]).transform(X[25:]))
    known, partial = [9, 10, 11, 6], [15, 14, 15, 21]
    line = scipy.stats.linregress(known, partial)
    ours = answer("methods/imputation", "by_regression", known=known, partial=partial, query=12)
    assert_allclose(float(ours), line.slope * 12 + line.intercept)


def test_perceptron(reference, data):
    X, y = data
    ours = reference("methods/perceptron", "OnlinePerceptron")(3, 0.5)
    for x, label in zip(X, y, strict=True):
        ours.observe(x, label)
    theirs = Perceptron(eta0=0.5, shuffle=False).partial_fit(X, y, classes=[-1, 1])
    assert_allclose([*ours.w, ours.b], [*theirs.coef_[0], *theirs.intercept_])


def test_value_iteration_reaches_the_linear_programme(trials, reference):
    for (P, R, gamma, V, _), _ in trials("methods/bellman_backup", "value_iteration"):
        k = len(V)
        rows = (gamma * P - np.eye(k)[:, None]).reshape(-1, k)
        best = scipy.optimize.linprog(np.ones(k), rows, -R.ravel(), bounds=(None, None))
        ours = reference("methods/bellman_backup", "value_iteration")(P, R, gamma, V, 600)
        assert_allclose(ours, best.x, atol=1e-6)


def test_covariance(answer):
    X = [[1, 2], [4, 0], [-3, 5], [2, 2]]
    ours = answer("methods/pca", "covariance", X=sympy.Matrix(X), divisor=3)
    assert_allclose(np.array(ours, dtype=float), PCA().fit(X).get_covariance())


def test_adaboost_weights_follow_from_the_students_own_vote(answer):
    givens = {"weights": [0.5, 0.25, 0.25], "missed": [3], "scaling": "double"}
    ours = answer("methods/adaboost_round", "reweighted", alpha=0.275, **givens)
    terms = np.array([0.5, 0.25, 0.25]) * np.exp([-0.55, -0.55, 0.55])
    assert_allclose(np.array(ours, dtype=float).ravel(), terms / terms.sum())


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_path_that_is_explained_agrees_with_d_separation(graph):
    parents = {name: ["ABCD"[i] for i in own] for name, own in zip("ABCD", graph, strict=True)}
    edges = [(parent, name) for name, own in parents.items() for parent in own]
    for claim in ("".join(each) for size in (2, 3, 4) for each in permutations("ABCD", size)):
        if claim[0] not in parents[claim[1]] and claim[1] not in parents[claim[0]]:
            assert reason(claim, edges).startswith("**Yes") == separated(claim, parents)
