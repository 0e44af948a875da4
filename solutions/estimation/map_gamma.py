import sympy

from autograder import mistake, proof
from problems.estimation.map_gamma import SYMBOLS
from solutions.estimation import _derivations as derive
from solutions.estimation._calculus import gamma_kernel, poisson, theta

explanation = r"""
The posterior is proportional to likelihood times prior; call that $L$, without the factors that are
free of $\theta$. Take the logarithm, differentiate, and solve for a slope of 0:
<<working>>
The logarithm is concave, so this is the maximum. With $n=<<len(xs)>>$, $\sum_i x_i=<<sum(xs)>>$,
$a=<<prior[0]>>$ and $b=<<prior[1]>>$ it is $<<estimate>>$.

Repeating the data makes $n$ and $\sum_i x_i$ grow in proportion, until the prior's terms no longer
count. The limit is the MLE, $<<limit>>$.

With no data the same formula gives the prior's mode, $<<mode>>$. So
$$w=\frac{<<estimate>>-<<limit>>}{<<mode>>-<<limit>>}=<<weight>>,$$
which is the prior's share of the estimator's denominator.
"""


def terms(model):
    """What the data add to the power of theta, and to the rate."""
    return ("(sum_i x_i)", "n") if model == "poisson" else ("n", "(sum_i x_i)")


def estimator(model, convention):
    power, decay = terms(model)
    power, decay = f"(a - 1 + {power})", f"({'b' if convention == 'rate' else '1/b'} + {decay})"
    return derive.map_stages(
        f"theta^{power} * exp(-{decay}*theta)",
        f"{power}*log(theta) - {decay}*theta",
        f"{power}/theta - {decay}",
        f"{power}/{decay}",
    )


def working(model, convention):
    return derive.worked(estimator(model, convention), SYMBOLS)


def estimate(estimator, xs, prior):
    return estimator.at(x=xs, a=prior[0], b=prior[1])


def limit(model, xs):
    return sum(xs) / len(xs) if model == "poisson" else len(xs) / sum(xs)


def mode(convention, prior):
    a, b = prior
    return (a - 1) / b if convention == "rate" else (a - 1) * b


def weight(estimate, limit, mode):
    return (estimate - limit) / (mode - limit) if mode != limit else 0


@mistake(estimator, says="Check how $b$ enters this prior.", credit=0.5)
def other_convention(model, convention):
    return estimator(model, "rate" if convention == "scale" else "scale")[-1].formula


@mistake(estimator, says="That is the posterior mean. Check the prior's exponent.", credit=0.25)
def posterior_mean(model, convention):
    return estimator(model, convention)[-1].formula.replace(" - 1", "")


@mistake(limit, says="The prior counts once, however many observations there are.")
def prior_repeated(estimate):
    return estimate


@mistake(weight, says="That is the weight on the data.", credit=0.5)
def weight_on_data(weight):
    return 1 - weight


def likelihood(model, xs):
    if model == "poisson":
        return sympy.prod(poisson(x) * sympy.factorial(x) for x in xs)
    return sympy.prod(theta * sympy.exp(-theta * x) for x in xs)


def belief(convention, prior):
    a, b = prior
    return gamma_kernel(a, {"rate": b, "scale": 1 / b}[convention])


@proof(estimator)
def by_calculus(model, convention):
    density = belief(convention, sympy.symbols("a b", positive=True))
    return derive.by_calculus(likelihood(model, derive.SAMPLE) * density)


@proof(estimate)
def by_maximising(likelihood, belief):
    return derive.peak(likelihood * belief)


@proof(limit)
def by_fading_the_prior(likelihood, belief):
    """Repeating the data k times is the same as taking the prior to the power 1/k."""
    fade = sympy.Symbol("fade", positive=True)
    return derive.peak(likelihood * belief**fade).subs(fade, 0)


@proof(weight)
def by_moving_the_mode(likelihood, convention, prior):
    a = sympy.Symbol("a", positive=True)
    density = belief(convention, (a, prior[1]))
    return derive.peak(likelihood * density).diff(a) / derive.peak(density).diff(a)
