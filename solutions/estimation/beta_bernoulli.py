import sympy

from autograder import mistake, proof
from problems.estimation.beta_bernoulli import NUMERALS
from solutions.estimation import _calculus as calculus
from solutions.estimation._calculus import theta

explanation = r"""
Each 1 multiplies the density by $\theta$, and each 0 by $1-\theta$. So the posterior is
Beta$(<<a>>+<<sum(xs)>>,<<b>>+<<len(xs) - sum(xs)>>)$, which is
Beta$(<<posterior[0]>>,<<posterior[1]>>)$. It peaks at $(a'-1)/(a'+b'-2)\approx
<<((posterior[0] - 1)/(sum(posterior) - 2))|sig(2)>>$, and its
standard deviation is near $<<deviation|sig(2)>>$: curve <<plot>>.

The chance that the next trial is a 1 is the posterior mean. Predict one trial, add it to the
counts, and predict the next:
$$<<factors|map("tex")|join("\\cdot")>>=<<run>>.$$
In general one trial is a $<<outcome>>$ with probability $<<general>>$.

To simulate, draw $\theta$ once from the posterior, then draw a binomial count with that $\theta$.
"""


def posterior(a, b, xs):
    return [a + xs.count(1), b + xs.count(0)]


def deviation(posterior):
    return sympy.sqrt(sympy.prod(posterior) / (sum(posterior) + 1)) / sum(posterior)


def plot(a, b, xs, curves):
    return NUMERALS[curves.index(tuple(posterior(a, b, xs)))]


def factors(posterior, future):
    return [
        (posterior[1 - x] + future[:i].count(x)) / (sum(posterior) + i)
        for i, x in enumerate(future)
    ]


def run(factors):
    return sympy.prod(factors)


def general(outcome, counted):
    seen = "k" if (counted == "ones") == (outcome == 1) else "n - k"
    return f"({'a' if outcome else 'b'} + {seen})/(a + b + n)"


def simulate_successes(a, b, x, m, rng):
    return rng.binomial(m, rng.beta(a + x.sum(), b + len(x) - x.sum()))


@mistake(posterior, says=r"Only the zeros bring a factor $1-\theta$.", credit=0.5)
def all_trials_added(a, b, xs):
    return [a + sum(xs), b + len(xs)]


@mistake(posterior, says="Those are the exponents. Compare them with the Beta density.", credit=0.5)
def exponents(posterior):
    return [each - 1 for each in posterior]


@mistake(plot, says=r"Check which parameter pulls the mass towards $\theta=1$.")
def mirrored(posterior, curves):
    return NUMERALS[curves.index(tuple(posterior)[::-1])]


@mistake(run, says=r"Future trials share the unknown $\theta$, so they are dependent.", credit=0.25)
def plug_in(posterior, future):
    return sympy.prod(posterior[1 - x] / sum(posterior) for x in future)


@mistake(general, says="That is the probability of the other outcome.", credit=0.25)
def other_outcome(outcome, counted):
    return general(1 - outcome, counted)


def joint(a, b, xs):
    return calculus.beta_kernel(a, b) * sympy.prod(map(calculus.bernoulli, xs))


@proof(posterior)
def by_matching_densities(joint):
    return calculus.beta_parameters(joint)


@proof(plot)
def by_comparing_curves(joint, curves):
    return NUMERALS[[calculus.beta_kernel(*curve) for curve in curves].index(joint)]


@proof(run)
def by_integration(joint, future):
    with_future = joint * sympy.prod(map(calculus.bernoulli, future))
    top, bottom = (sympy.Poly(each, theta).integrate().eval(1) for each in (with_future, joint))
    return top / bottom


@proof(general)
def by_integration_in_symbols(outcome, counted):
    a, b, n, k = sympy.symbols("a b n k", positive=True)
    p = theta if counted == "ones" else 1 - theta
    density = calculus.beta_kernel(a, b) * p**k * (1 - p) ** (n - k)
    return calculus.expectation(calculus.bernoulli(outcome), density, theta * (1 - theta))


@proof(simulate_successes)
def mean_by_integration(a, b, x, m, rng):
    return calculus.expectation(m * theta, joint(a, b, list(x)), theta * (1 - theta))
