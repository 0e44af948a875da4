import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import special, stats
from sklearn.metrics import mutual_info_score


@pytest.mark.parametrize(("false_alarm", "posterior"), [(0.001, "10/11"), (0.01, "1/2")])
def test_known_alarm(answer, false_alarm, posterior):
    givens = {"prior": 0.01, "hit": 0.99, "false_alarm": false_alarm}
    assert answer("probability/bayes_alarm", "posterior", **givens) == sympy.Rational(posterior)


def test_known_joint_table(answer):
    problem, table = "probability/joint_table", sympy.Matrix([[35, 5], [15, 45]]) / 100
    assert answer(problem, "conditional", table=table, x=1, y=1, known="X") == sympy.Rational(3, 4)
    assert answer(problem, "marginal", table=table, known="Y")[1] == sympy.Rational(1, 2)
    candidates = {"I": table, "II": answer(problem, "product_table", table=table, known="X")}
    assert answer(problem, "independent", candidates=candidates) == {"II"}


def test_known_expectation(answer):
    mean = answer("probability/expectation", "mean", values=[4, 1], masses=[0.1, 0.9])
    assert mean == sympy.Rational(13, 10)


def test_known_underflow(answer, reference):
    problem, chances = "probability/log_space", np.full(200, 0.01)
    assert chances.prod() == 0.0
    assert round(float(answer(problem, "log_product", count=200, each=0.01)), 3) == -921.034
    assert round(reference(problem, "log_of_product")(chances), 3) == -921.034


def posterior(prior, likelihoods, observations):
    with np.errstate(divide="ignore"):
        return special.softmax(np.log(prior) + np.log(likelihoods[:, observations]).sum(axis=1))


def sequence_chance(counts, labels):
    used = np.bincount(labels, minlength=len(counts))
    if not len(labels) or (used > counts).any():
        return float(not len(labels))
    orders = special.factorial(len(labels)) / special.factorial(used).prod()
    return stats.multivariate_hypergeom.pmf(used, counts, len(labels)) / orders


def correlation(joint, xs, ys):
    grid = [axis.ravel() for axis in np.meshgrid(xs, ys, indexing="ij")]
    covariance = np.cov(grid, aweights=joint.ravel(), ddof=0)
    return covariance[0, 1] / np.sqrt(covariance.diagonal().prod())


def histogram(counts, edges):
    return stats.rv_histogram((counts, edges), density=False).pdf((edges[1:] + edges[:-1]) / 2)


def information(joint):
    counts = np.rint(joint * 1e9).astype(int)
    return mutual_info_score(None, None, contingency=counts) / np.log(2)


@pytest.mark.parametrize(
    ("problem", "part", "peer"),
    [
        ("bayes_hypotheses", "hypothesis_posterior", posterior),
        ("chain_rule", "sequence_chance", sequence_chance),
        ("bootstrap_counts", "expected_distinct", lambda w, m: stats.binom.sf(0, m, w).sum()),
        ("covariance", "table_correlation", correlation),
        ("normalising", "histogram_heights", histogram),
        ("entropy", "row_entropies", lambda P, base: stats.entropy(P, base=base, axis=1)),
        ("log_space", "row_log_sum_exp", lambda scores: special.logsumexp(scores, axis=1)),
    ],
)
def test_functions_agree_with_scipy(trials, problem, part, peer):
    for arguments, expected in trials(f"probability/{problem}", part):
        assert expected == approx(peer(*arguments), rel=1e-8, abs=0)


def test_information_agrees_with_scikit_learn(trials):
    for (joint,), expected in trials("probability/mutual_information", "information_bits"):
        assert expected == approx(information(joint), abs=1e-7)


@pytest.mark.parametrize(
    ("family", "peer", "low", "high"),
    [
        ("rising", stats.powerlaw(3, scale=0.25), 0.15, 0.2),
        ("falling", stats.beta(1, 3, scale=0.25), 0.05, 0.1),
        ("pareto", stats.pareto(3, scale=0.25), 0.3, 0.35),
    ],
)
def test_densities_agree_with_scipy(answer, family, peer, low, high):
    givens = {"family": family, "power": 3, "scale": 0.25, "low": low, "high": high}
    found = [
        answer("probability/density_and_cdf", part, **givens) for part in ("between", "height")
    ]
    assert list(map(float, found)) == approx([peer.cdf(high) - peer.cdf(low), peer.pdf(low)])
