import numpy as np
import pytest
import sympy
from scipy import linalg, stats
from sklearn.decomposition import TruncatedSVD

from autograder.marking.properties import Unmet
from problems.linear_algebra.high_dimensions import is_uniform_in_the_ball


def test_known_product_shape(answer, reference):
    problem, sizes = "linear_algebra/product_shapes", {"A": (4, 2), "B": (2, 3)}
    assert answer(problem, "two_factors", pair="A B", sizes=sizes) == (4, 3)
    assert reference(problem, "product_shape")([(4, 2), (2, 3)]) == (4, 3)


def test_known_linear_system(answer):
    A, b = sympy.Matrix([[4, -5], [-2, 3]]), sympy.Matrix([-13, 9])
    assert list(answer("linear_algebra/linear_systems", "solution", A=A, b=b)) == [3, 5]


def scaled_norm(x, p):
    scale = linalg.norm(x, np.inf) or 1
    return scale * linalg.norm(x / scale, p)


PEERS = {
    "linear_systems/eliminate": linalg.solve,
    "inverses/invert_stack": lambda stack: [linalg.inv(each) for each in stack],
    "norms/lp_norm": scaled_norm,
    "determinant_rules/log_volume_factor": lambda A: np.linalg.slogdet(A)[1],
    "singular_values/numerical_rank": lambda X, tol: linalg.orth(X, rcond=tol).shape[1],
    "projection/project_rows": lambda X, u: linalg.lstsq(u[:, None], X.T)[0].T * u,
    "zero_singular_value/shortest_equivalent": lambda X, w: linalg.pinv(X, atol=1e-9) @ X @ w,
    "spectral_inverse/shifted_inverse": lambda Q, values, shift: linalg.inv(
        Q * values @ Q.T + shift * np.eye(len(Q))
    ),
}


@pytest.mark.parametrize("name", PEERS)
def test_keys_agree_with_a_library(trials, name):
    for arguments, expected in trials(*f"linear_algebra/{name}".rsplit("/", 1)):
        wanted = PEERS[name](*arguments)
        np.testing.assert_allclose(expected, wanted, atol=1e-10 * np.abs(wanted).max())


def test_cholesky_agrees_with_scipy(trials):
    for (A,), L in trials("linear_algebra/cholesky", "cholesky_factor"):
        if L is None:
            with pytest.raises(linalg.LinAlgError):
                linalg.cholesky(A)
        else:
            np.testing.assert_allclose(L, linalg.cholesky(A, lower=True), atol=1e-12)


def test_spectra_agree_with_scipy(trials):
    for (X,), (_, values, _) in trials("linear_algebra/svd_factors", "thin_svd"):
        np.testing.assert_allclose(values, linalg.svdvals(X))
    for (S,), (value, _) in trials("linear_algebra/eigendecomposition", "dominant_eigenpair"):
        assert value == pytest.approx(max(linalg.eigvalsh(S), key=abs))


def test_truncation_agrees_with_scikit_learn(trials):
    for (X, k), expected in trials("linear_algebra/low_rank", "truncate_rank"):
        if 0 < k < min(X.shape):
            model = TruncatedSVD(k, algorithm="arpack", random_state=0)
            np.testing.assert_allclose(expected, model.inverse_transform(model.fit_transform(X)))


def test_a_coordinate_of_the_ball_has_its_beta_distribution(reference):
    points = reference("linear_algebra/high_dimensions", "sample_ball")(
        5000, 7, np.random.default_rng(0)
    )
    assert stats.kstest(points[:, 0], stats.beta(4, 4, loc=-1, scale=2).cdf).pvalue > 0.001


@pytest.mark.parametrize("d", [1, 2, 3, 4, 25])
def test_the_ball_judge_accepts_uniform_points(reference, d):
    rng = np.random.default_rng(d)
    points = reference("linear_algebra/high_dimensions", "sample_ball")(3000, d, rng)
    is_uniform_in_the_ball(points, 3000, d, rng)


def test_the_ball_judge_refuses_directions_from_a_cube():
    n, d, rng = 2000, 25, np.random.default_rng(0)
    cube = rng.uniform(-1, 1, size=(n, d))
    points = cube / np.linalg.norm(cube, axis=1, keepdims=True) * rng.random((n, 1)) ** (1 / d)
    with pytest.raises(Unmet, match="directions are not uniform"):
        is_uniform_in_the_ball(points, n, d, rng)
