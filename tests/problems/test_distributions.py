import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import special, stats

from autograder.marking.properties import Unmet
from problems.distributions.dirichlet import is_dirichlet


@pytest.fixture
def number(answer):
    def as_floats(problem, part, **givens):
        found = answer(f"distributions/{problem}", part, **givens)
        return np.array(found, dtype=float).squeeze()

    return as_floats


def interval(low, high, mean, variance):
    return np.diff(stats.norm.cdf([low, high], mean, variance**0.5))[0]


def tilted(eta, T, h):
    return special.logsumexp(eta * T, b=h), special.softmax(eta * T + np.log(h)) @ T


def coloured(Z, mu, Sigma):
    return mu + stats.Covariance.from_cholesky(np.linalg.cholesky(Sigma)).colorize(Z)


@pytest.mark.parametrize(
    ("problem", "part", "peer"),
    [
        ("binomial", "binomial_tail", lambda n, k, p: stats.binom.sf(k - 1, n, p)),
        (
            "multinomial",
            "multinomial_log_mass",
            lambda n, p: stats.multinomial.logpmf(n, n.sum(), p),
        ),
        ("poisson", "poisson_log_masses", stats.poisson.logpmf),
        ("gaussian", "gaussian_interval", interval),
        ("gamma", "gamma_log_density", lambda x, a, scale: stats.gamma.logpdf(x, a, scale=scale)),
        ("exponential_family", "log_partition_and_mean", tilted),
        ("multivariate_gaussian", "mvn_log_density", stats.multivariate_normal.logpdf),
        ("cholesky_sampling", "correlate_noise", coloured),
    ],
)
def test_functions_agree_with_scipy(trials, problem, part, peer):
    for arguments, expected in trials(f"distributions/{problem}", part):
        assert expected == approx(peer(*arguments), rel=1e-8)


def test_fitted_beta_has_the_moments(trials):
    for moments, fitted in trials("distributions/beta", "beta_from_moments"):
        assert stats.beta.stats(*fitted) == approx(moments)


def test_counts_agree_with_scipy(number):
    givens, peer = {"trials": 8, "accuracy": 0.7, "counted": "wrong"}, stats.binom(8, 0.3)
    assert number("binomial", "moments", **givens) == approx(peer.stats())
    assert number("binomial", "exactly", hits=3, **givens) == approx(peer.pmf(3))
    givens, peer = {"per_hour": 10, "period": 15}, stats.poisson(2.5)
    assert number("poisson", "exactly", seen=4, **givens) == approx(peer.pmf(4))
    assert number("poisson", "at_least", least=3, **givens) == approx(peer.sf(2))


def test_categories_agree_with_scipy(number):
    masses = [0.2, 0.5, 0.3]
    peer = stats.rv_discrete(values=([1, 2, 3], masses))
    assert number("categorical", "variance", masses=masses) == approx(peer.var())
    one_hot = stats.multinomial.cov(1, masses)[::2, ::2]
    assert number("categorical", "one_hot", masses=masses, i=1, j=3) == approx(one_hot)
    joint = stats.multinomial.pmf([1, 3, 2], 6, masses)
    assert number("multinomial", "joint", masses=masses, counts=[1, 3, 2]) == approx(joint)


@pytest.mark.parametrize(("convention", "scale"), [("scale", 4), ("rate", 0.25)])
def test_gamma_agrees_with_scipy(number, convention, scale):
    moments = number("gamma", "moments", shape=3, second=4, convention=convention)
    assert moments == approx(stats.gamma.stats(3, scale=scale))


def test_proportions_agree_with_scipy(number):
    assert number("beta", "height", a=2, b=7, point=0.3) == approx(stats.beta.pdf(0.3, 2, 7))
    assert number("beta", "moments", a=2, b=7) == approx(stats.beta.stats(2, 7))
    alpha, point = [2, 5, 1], [0.2, 0.5, 0.3]
    peer = stats.dirichlet(alpha)
    assert number("dirichlet", "height", alpha=alpha, point=point) == approx(peer.pdf(point))
    ratio = stats.dirichlet.var(3 * np.array(alpha))[0] / peer.var()[0]
    assert number("dirichlet", "concentration", alpha=alpha, factor=3) == approx(ratio)


def test_dirichlet_judge_sees_more_than_the_marginals():
    rng, alpha = np.random.default_rng(0), np.array([9.0, 14.0, 5.0, 20.0])
    is_dirichlet(rng.dirichlet(alpha, size=2000), alpha, rng)
    u = rng.random(2000)
    in_lockstep = stats.beta.ppf(np.column_stack([u, u, 1 - u, 1 - u]), alpha, alpha.sum() - alpha)
    with pytest.raises(Unmet, match="vary together"):
        is_dirichlet(in_lockstep / in_lockstep.sum(axis=1, keepdims=True), alpha, rng)


def test_gaussians_agree_with_scipy(number):
    givens, peer = {"mu": 3, "sigma": 2, "point": 6}, stats.norm(3, 2)
    assert number("gaussian", "height", **givens) == approx(peer.pdf(6))
    assert stats.norm.cdf(number("gaussian", "score", above=True, **givens)) == approx(peer.sf(6))
    x, mu, Sigma = [1, 2], [2, 1], [[3, -1], [-1, 2]]
    givens = {"x": sympy.Matrix(x), "mu": sympy.Matrix(mu), "Sigma": sympy.Matrix(Sigma)}
    height = stats.multivariate_normal.pdf(x, mu, Sigma)
    assert number("multivariate_gaussian", "height", **givens) == approx(height)


@pytest.mark.parametrize(
    ("family", "peer"),
    [
        ("Bernoulli", stats.bernoulli(0.3)),
        ("binomial", stats.binom(4, 0.3)),
        ("Poisson", stats.poisson(1.2)),
        ("geometric", stats.geom(0.3, loc=-1)),
        ("Gamma", stats.gamma(5, scale=0.3)),
        ("Gaussian", stats.norm(0.3, 2)),
    ],
)
def test_natural_parameter_gives_the_mean(answer, number, family, peer):
    natural = answer("distributions/exponential_family", "natural", family=family, k=4)
    mean = number("exponential_family", "mean", family=family, k=4, at=natural.at(theta=0.3))
    assert mean == approx(peer.mean())
