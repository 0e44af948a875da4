import numpy as np
import sympy

from autograder import mistake, proof
from problems.estimation.mle_bernoulli import SYMBOLS
from solutions.estimation import _derivations as derive
from solutions.estimation._calculus import bernoulli, theta

explanation = r"""
Independent outcomes multiply. Take the logarithm, differentiate, and solve for a slope of 0:
<<working>>
The likelihood is 0 at both ends of $[0,1]$, so this one stationary point is the maximum. It makes
$q$ equal to the share of ones.

The sample has $<<sum(xs)>>$ ones in $<<len(xs)>>$, so $\hat\theta=<<estimate>>\approx
<<estimate|sig>>$. Then a $<<outcome>>$ has probability $<<single>>$, and <<repeats>> in a row have
that to the power <<repeats>>, about $<<streak|sig>>$.

In code, pick $q$ or $1-q$ for each outcome before taking logarithms. The textbook form
$x\ln q+(1-x)\ln(1-q)$ gives $0\cdot\ln0$, which is NaN, when $q$ is 0 or 1.
"""


def counted(model):
    """Whether a sample has the outcome that theta governs, and whether it has the other."""
    return ("x_i", "(1 - x_i)") if model in ("one", "both") else ("(1 - x_i)", "x_i")


def mle(model):
    hit, miss = counted(model)
    if model in ("one", "zero"):
        return derive.mle_stages(
            f"prod_i (theta^{hit} * (1 - theta)^{miss})",
            f"sum_i ({hit} * log(theta) + {miss} * log(1 - theta))",
            f"(sum_i {hit})/theta - (sum_i {miss})/(1 - theta)",
            f"(sum_i {hit})/n",
        )
    return derive.mle_stages(
        f"prod_i (theta^(2*{hit}) * (1 - theta^2)^{miss})",
        f"sum_i (2*{hit} * log(theta) + {miss} * log(1 - theta^2))",
        f"2*(sum_i {hit})/theta - 2*theta*(sum_i {miss})/(1 - theta^2)",
        f"sqrt((sum_i {hit})/n)",
    )


def working(model):
    return derive.worked(mle(model), SYMBOLS)


def estimate(mle, xs):
    return mle.at(x=xs)


def single(estimate, model, outcome):
    governed = estimate if model in ("one", "zero") else estimate**2
    return governed if (model in ("one", "both")) == (outcome == 1) else 1 - governed


def streak(single, repeats):
    return single**repeats


def bernoulli_log_likelihood(x, q):
    return np.log(np.where(x, q, 1 - q)).sum()


@mistake(mle, says=r"That estimates $q$. The question asks for $\theta$.", credit=0.25)
def estimates_q(model):
    return None if model == "one" else "(sum_i x_i)/n"


@mistake(estimate, says="Divide by the number of all the outcomes, not of the other kind.")
def odds(model, xs):
    return sum(xs) / xs.count(0) if model == "one" else None


@mistake(streak, says="Independent outcomes multiply their probabilities; they do not add.")
def added(single, repeats):
    return single * repeats


@mistake(bernoulli_log_likelihood, says="`0 * log(0)` is NaN, but an unseen outcome adds nothing.")
def zero_times_log_zero(x, q):
    with np.errstate(all="ignore"):
        return (x * np.log(q) + (1 - x) * np.log(1 - q)).sum()


def pmf(model, x):
    return {
        "one": bernoulli(x, theta),
        "zero": bernoulli(x, 1 - theta),
        "both": theta ** (2 * x) * (1 - theta**2) ** (1 - x),
        "either": (1 - theta**2) ** x * theta ** (2 * (1 - x)),
    }[model]


@proof(mle)
def by_calculus(model):
    return derive.by_calculus(sympy.prod(pmf(model, x) for x in derive.SAMPLE))


@proof(estimate)
def by_maximising(model, xs):
    return derive.peak(pmf(model, 1) ** xs.count(1) * pmf(model, 0) ** xs.count(0))


@proof(streak)
def from_the_pmf(model, xs, outcome, repeats):
    return sympy.prod([pmf(model, outcome)] * repeats).subs(theta, by_maximising(model, xs))


@proof(bernoulli_log_likelihood)
def by_multiplying(x, q):
    return sympy.log(sympy.prod(bernoulli(each, q) for each in x))
