import sympy

from autograder import mistake, proof
from problems.estimation.map_beta import SYMBOLS
from solutions.estimation import _derivations as derive
from solutions.estimation._calculus import bernoulli, beta_kernel, theta

explanation = r"""
The posterior is proportional to likelihood times prior; call that $L$. Take the logarithm,
differentiate, and solve for a slope of 0:
<<working>>
The logarithm is concave, so this is the maximum. The prior acts as $a<<less>>$ extra observations
of the outcome that has probability $\theta$, and $b<<less>>$ of the other.

With $n=<<len(xs)>>$, $\sum_i x_i=<<sum(xs)>>$, $a=<<prior[0]>>$ and $b=<<prior[1]>>$ it is
$<<estimate>>$. The uniform prior has both exponents 0, so it adds nothing and leaves the MLE,
$<<flat>>$.

The function's prior has the exponents $a-1$ and $b-1$. So the code adds $a-1$ to each column's
number of ones, and $a+b-2$ to the number of trials.
"""


def estimator(model, less):
    counts = ["(sum_i x_i)", "n - (sum_i x_i)"]
    hits, misses = counts if model == "one" else counts[::-1]
    up, down = f"(a{less} + {hits})", f"(b{less} + {misses})"
    return derive.map_stages(
        f"theta^{up} * (1 - theta)^{down}",
        f"{up}*log(theta) + {down}*log(1 - theta)",
        f"{up}/theta - {down}/(1 - theta)",
        f"{up}/(n + a + b{' - 2' if less else ''})",
    )


def working(model, less):
    return derive.worked(estimator(model, less), SYMBOLS)


def estimate(estimator, xs, prior):
    return estimator.at(x=xs, a=prior[0], b=prior[1])


def flat(estimator, xs, less):
    neutral = 1 if less else 0
    return estimator.at(x=xs, a=neutral, b=neutral)


def click_rate_maps(X, a, b):
    return (X.sum(axis=0) + a - 1) / (len(X) + a + b - 2)


@mistake(estimator, says="Check the exponents in the prior, as it is written here.", credit=0.25)
def other_exponents(model, less):
    return estimator(model, "" if less else "-1")[-1].formula


@mistake(estimate, says="That uses the data alone. The prior counts too.")
def prior_ignored(flat):
    return flat


@mistake(flat, says="Which $a$ and $b$ make this prior's density constant?")
def other_parameters(estimator, xs, less):
    return flat(estimator, xs, not less)


@mistake(click_rate_maps, says="That is the posterior mean, not its mode.", credit=0.25)
def means(X, a, b):
    return click_rate_maps(X, a + 1, b + 1)


def likelihood(model, xs):
    return sympy.prod(bernoulli(x, theta if model == "one" else 1 - theta) for x in xs)


def belief(prior, less):
    return beta_kernel(*prior) * (1 if less else theta * (1 - theta))


@proof(estimator)
def by_calculus(model, less):
    density = belief(sympy.symbols("a b", positive=True), less)
    return derive.by_calculus(likelihood(model, derive.SAMPLE) * density)


@proof(estimate)
def by_maximising(likelihood, belief):
    return derive.peak(likelihood * belief)


@proof(flat)
def by_maximising_the_likelihood(likelihood):
    return derive.peak(likelihood)


@proof(click_rate_maps)
def column_by_column(X, a, b):
    return [by_maximising(likelihood("one", x), beta_kernel(a, b)) for x in X.T.tolist()] or None
