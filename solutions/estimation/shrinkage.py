from functools import cache

import sympy

from autograder import mistake, proof
from solutions.estimation._calculus import average

explanation = r"""
The estimator gives $\bar X$ the weight $w=<<weight_text>>$, and $g$ the rest. Its bias is
$(1-w)(g-\mu)$ and its variance is $w^2\sigma^2/n$. The MSE is bias squared plus variance:
$$<<mse>>.$$
With $w=<<weight>>$, $\sigma^2/n=<<noise**2/size>>$ and $(g-\mu)^2=<<(guess - truth)**2>>$, it is
about $<<value|sig>>$.

The slope in $w$ is 0 at $w=(g-\mu)^2/((g-\mu)^2+\sigma^2/n)=<<best_weight>>$, which means
$c=<<best>>$. That $w$ is below 1: a little bias always buys a larger fall in variance. But the
best $c$ depends on the unknown $\mu$, so in practice it has to be guessed or estimated.

The MSE of $\bar X$ is $\sigma^2/n$. Shrinking wins when $(1-w)^2(g-\mu)^2<(1-w^2)\sigma^2/n$, so
$$r=\sqrt{\frac{1+w}{1-w}\cdot\frac{\sigma^2}n}\approx<<reach|sig>>.$$
In the code the variance divides by $m$, and the first two results add up to the third.
"""

WEIGHTS = {
    "keep": ("c", "(1 - c)"),
    "pull": ("(1 - c)", "c"),
    "pseudo": ("(n/(n + c))", "(c/(n + c))"),
}


def weight_text(form):
    return {"keep": "c", "pull": "1-c", "pseudo": "n/(n+c)"}[form]


def weight(form, setting, size):
    return {"keep": setting, "pull": 1 - setting, "pseudo": size / (size + setting)}[form]


def mse(form):
    kept, rest = WEIGHTS[form]
    return f"{rest}^2*(g - mu)^2 + {kept}^2*sigma^2/n"


def value(mse, setting, guess, truth, noise, size):
    return mse.at(c=setting, g=guess, mu=truth, sigma=noise, n=size)


def best_weight(guess, truth, noise, size):
    return (guess - truth) ** 2 / ((guess - truth) ** 2 + noise**2 / size)


def best(mse, guess, truth, noise, size):
    curve = mse.at(g=guess, mu=truth, sigma=noise, n=size)
    (c,) = curve.free_symbols
    (root,) = sympy.roots(sympy.numer(sympy.cancel(curve.diff(c))), c)
    return root


def reach(weight, noise, size):
    return noise * sympy.sqrt((1 + weight) / ((1 - weight) * size))


def split_squared_error(estimates, truth):
    return (estimates.mean() - truth) ** 2, estimates.var(), ((estimates - truth) ** 2).mean()


@mistake(mse, says="The bias enters the MSE squared.", credit=0.25)
def bias_not_squared(form):
    kept, rest = WEIGHTS[form]
    return f"{rest}*(g - mu) + {kept}^2*sigma^2/n"


@mistake(mse, says=r"$\bar X$ varies less than a single sample does.", credit=0.5)
def variance_of_one(form):
    return mse(form).removesuffix("/n")


@mistake(best, says="That removes the bias, but the variance counts too.")
def unbiased_is_best(form):
    return 1 if form == "keep" else 0


@mistake(reach, says="That is $r^2$.", credit=0.5)
def squared(reach):
    return reach**2


@mistake(split_squared_error, says="These are all the values: divide by `m`.", credit=0.5)
def sample_variance(estimates, truth):
    bias, variance, error = split_squared_error(estimates, truth)
    return bias, variance * len(estimates) / max(len(estimates) - 1, 1), error


C, G, MU, SIGMA, N, MEAN = sympy.symbols("c g mu sigma n mean", positive=True)


@cache
def risk(form):
    estimator = {
        "keep": C * MEAN + (1 - C) * G,
        "pull": (1 - C) * MEAN + C * G,
        "pseudo": (N * MEAN + C * G) / (N + C),
        "plain": MEAN,
    }[form]
    return sympy.factor(average((estimator - MU) ** 2, {MEAN: (MU, SIGMA / sympy.sqrt(N))}))


def numbers(setting, guess, truth, noise, size):
    return {C: setting, G: guess, MU: truth, SIGMA: noise, N: size}


@proof(mse)
def from_the_definition(form):
    return risk(form)


@proof(value)
def by_substitution(form, numbers):
    return risk(form).xreplace(numbers)


@proof(best)
def by_completing_the_square(form, best_weight, size):
    w = best_weight
    return {"keep": w, "pull": 1 - w, "pseudo": size * (1 - w) / w}[form]


@proof(reach)
def where_the_risks_cross(form, numbers):
    gap = (risk(form) - risk("plain")).xreplace(numbers | {MU: numbers[G] + MEAN})
    return max(sympy.roots(sympy.Poly(gap, MEAN)))


@proof(split_squared_error)
def from_raw_moments(estimates, truth):
    first, second = (
        sum((each - truth) ** k for each in estimates) / len(estimates) for k in (1, 2)
    )
    return first**2, second - first**2, second
