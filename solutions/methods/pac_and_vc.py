from functools import cache
from itertools import count as naturals
from itertools import groupby, product
from math import exp

import sympy

from autograder import mistake, proof

explanation = r"""
Take logarithms of $<<bound>>=\delta$, and solve: $$n=<<enough>>.$$
There are three choices for each feature, so $M=3^{<<features>>}$. The formula gives about
$<<threshold|sig(7)>>$, and rounding up gives <<samples>>.

Put $N$ points in order. <<counting>> So the class reaches all $2^N$ labellings just when
$N\le<<dimension>>$, which is its VC dimension. For $N=<<count>>$ the number that it reaches is
$$<<summands|join("+")>>=<<labellings>>.$$
"""


def enough(setting):
    return {
        "consistent": "log(M/delta)/epsilon",
        "one-sided": "log(M/delta)/(2*epsilon^2)",
        "two-sided": "log(2*M/delta)/(2*epsilon^2)",
    }[setting]


def threshold(enough, features, epsilon, delta):
    return enough.at(M=3**features, epsilon=epsilon, delta=delta)


def samples(threshold):
    return sympy.ceiling(threshold.evalf(30))


def dimension(family, limit):
    return {"inside": 2 * limit, "changes": limit + 1}.get(family, limit)


def summands(family, limit, count):
    if family == "changes":
        return [2 * sympy.binomial(count - 1, j) for j in range(limit + 1)]
    return [sympy.binomial(count, j) for j in range(dimension(family, limit) + 1)]


def labellings(summands):
    return sum(summands)


def counting(family, limit):
    if family == "points":
        return f"A labelling picks at most {limit} of them to be positive."
    if family == "changes":
        return f"A labelling picks a first sign, and at most {limit} of the $N-1$ gaps to flip at."
    return (
        f"Starting from $-1$, a labelling picks at most {dimension(family, limit)} of them as "
        "places where the sign differs from the one before."
    )


@mistake(enough, says=r"Check the sign of $\ln\delta$: a smaller $\delta$ must need more samples.")
def delta_multiplied(setting):
    return enough(setting).replace("/delta", "*delta")


@mistake(samples, says="Rounding down leaves the bound just too large.", credit=0.5)
def rounded_down(samples):
    return samples - 1


@mistake(samples, says="That counts the inputs. Count the classifiers.")
def inputs_counted(enough, features, epsilon, delta):
    return samples(enough.at(M=2**features, epsilon=epsilon, delta=delta))


@mistake(dimension, says="Can the class really label that many points in every possible way?")
def first_failure(dimension):
    return dimension + 1


@mistake(labellings, says="That is every labelling. This class cannot reach them all.")
def all_of_them(count):
    return 2**count


def failure(setting, M, n, epsilon, exp):
    if setting == "consistent":
        return M * exp(-n * epsilon)
    return (2 if setting == "two-sided" else 1) * M * exp(-2 * n * epsilon**2)


@proof(enough)
@cache
def by_solving(setting):
    M, n, epsilon, delta = sympy.symbols("M n epsilon delta", positive=True)
    gap = sympy.log(failure(setting, M, n, epsilon, sympy.exp) / delta)
    return sympy.solve(sympy.expand_log(gap), n)[0]


@proof(samples)
def by_searching(setting, features, epsilon, delta):
    M, epsilon, delta = 3 ** int(features), float(epsilon), float(delta)
    return next(n for n in naturals() if failure(setting, M, n, epsilon, exp) <= delta)


@proof(labellings)
@cache
def by_enumeration(family, limit, count):
    def cost(labels):
        runs = [label for label, _ in groupby(labels)]
        return {
            "inside": runs.count(1),
            "changes": len(runs) - 1,
            "from negative": len(runs) - (runs[0] == -1),
            "points": labels.count(1),
        }[family]

    return sum(cost(labels) <= int(limit) for labels in product([-1, 1], repeat=int(count)))


@proof(dimension)
def by_shattering(family, limit):
    """Only the order of points on a line matters, so one set of each size stands for all."""
    return next(n for n in naturals(1) if by_enumeration(family, limit, n) < 2**n) - 1
