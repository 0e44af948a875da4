from itertools import product

import numpy as np
import sympy

from autograder import mistake, proof
from solutions.estimation._calculus import average, spread_of

explanation = r"""
Expectation is linear, so
$$\mathbb E[T]=\frac{<<sum(weights)>>\cdot<<centre>> <<shift|signed>>}{<<divisor>>}
=<<bias + centre>>,$$
and the bias is that minus $<<centre>>$, or $<<bias>>$. Independent variances add, each multiplied
by its weight squared, and a constant adds none:
$$\operatorname{Var}[T]=\frac{<<squares|join("+")>>}{<<divisor**2>>}\cdot<<noise>>=<<variance>>.$$
In $U$, <<weighting>>. The same two rules give the bias $<<general_bias>>$ and the variance
$<<general_variance>>$.

The code lists every ordered sample, and weights its estimate by the product of its draws'
probabilities. The variance is taken about the mean estimate, not about the truth.
"""


def squares(weights):
    return [weight**2 for weight in weights]


def bias(weights, shift, divisor, centre):
    return (sum(weights) * centre + shift) / divisor - centre


def variance(squares, divisor, noise):
    return sum(squares) * noise / divisor**2


def weighting(family):
    return {
        "padded": "each sample has the weight $1/(n+k)$",
        "smoothed": "each sample has the weight $1/(n+2k)$, and the constant is $k/(n+2k)$",
        "recent": "$X_n$ has the weight $(k+1)/n$, and each of the other $n-1$ has $1/n$",
    }[family]


def general_bias(family):
    return {
        "padded": "-k*mu/(n + k)",
        "smoothed": "k*(1 - 2*mu)/(n + 2*k)",
        "recent": "k*mu/n",
    }[family]


def general_variance(family):
    return {
        "padded": "n*sigma^2/(n + k)^2",
        "smoothed": "n*sigma^2/(n + 2*k)^2",
        "recent": "(n - 1 + (k + 1)^2)*sigma^2/n^2",
    }[family]


def exact_bias_and_variance(estimator, values, probabilities, n, truth):
    picks = np.array(list(product(range(len(values)), repeat=n)))
    chances = probabilities[picks].prod(axis=1)
    estimates = np.array([estimator(sample) for sample in values[picks]])
    mean = chances @ estimates
    return mean - truth, chances @ (estimates - mean) ** 2


@mistake(bias, says="That is the estimator's expectation. Compare it with the truth.", credit=0.5)
def expectation_given(bias, centre):
    return bias + centre


@mistake(variance, says="Scaling a variable by $c$ does not scale its variance by $c$.")
def weights_not_squared(weights, divisor, noise):
    return sum(weights) * noise / divisor


@mistake(general_bias, says="That is the expectation. Compare it with the truth.", credit=0.5)
def general_expectation(general_bias):
    return f"{general_bias} + mu"


@mistake(general_variance, says="$X_n$ appears twice, and is not independent of itself.")
def counted_as_independent(family):
    return "(n + k^2)*sigma^2/n^2" if family == "recent" else None


@mistake(general_variance, says="That is for the plain average. $U$ has other weights.")
def plain_average():
    return "sigma^2/n"


@mistake(exact_bias_and_variance, says="Variance is about the mean estimate, not the truth.")
def squared_error(estimator, values, probabilities, n, truth):
    offset, spread = exact_bias_and_variance(estimator, values, probabilities, n, truth)
    return offset, spread + offset**2


def small_case(weights, shift, divisor, centre, noise):
    xs = sympy.symbols("x:3")
    estimator = (sympy.Matrix(weights).dot(xs) + shift) / divisor
    return estimator, dict.fromkeys(xs, (centre, sympy.sqrt(noise)))


@proof(bias)
def bias_by_averaging(small_case, centre):
    return average(*small_case) - centre


@proof(variance)
def variance_by_averaging(small_case):
    return spread_of(*small_case)


MU, SIGMA, N, K, LAST, REST = sympy.symbols("mu sigma n k last rest", positive=True)


def general_case(family):
    total = REST + LAST
    estimator = {
        "padded": total / (N + K),
        "smoothed": (K + total) / (N + 2 * K),
        "recent": (K * LAST + total) / N,
    }[family]
    return estimator, {LAST: (MU, SIGMA), REST: ((N - 1) * MU, sympy.sqrt(N - 1) * SIGMA)}


@proof(general_bias)
def bias_in_symbols(general_case):
    return average(*general_case) - MU


@proof(general_variance)
def variance_in_symbols(general_case):
    return spread_of(*general_case)


@proof(exact_bias_and_variance)
def by_conditioning(estimator, values, probabilities, n, truth):
    def moment(order, drawn=()):
        if len(drawn) == n:
            return sympy.Rational(estimator(np.array(drawn, dtype=float))) ** order
        return probabilities.dot([moment(order, (*drawn, value)) for value in values])

    return moment(1) - truth, moment(2) - moment(1) ** 2
