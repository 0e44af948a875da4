from itertools import combinations

import sympy

from autograder import mistake, proof
from solutions.optimization._calculus import descend

explanation = r"""
A step multiplies $u$ by $1-<<2*weights[0]>>\eta$ and $v$ by $1-<<2*weights[1]>>\eta$. With
$\eta=<<asked|decimal>>$, the factor of the steep direction is $<<factor|decimal>>$, so the path
<<"never crosses the valley" if factor > 0 else "crosses the valley in ever smaller jumps"
if factor > -1 else "crosses the valley in ever larger jumps">>: panel
<<["I", "II", "III"][panel]>>.

The steep direction sets the limit: $|1-<<2*weights|max>>\eta|<1$ needs $\eta<<"<">><<limit>>$.

Call the two curvatures $m$ and $M$, here $<<2*weights|min>>$ and $<<2*weights|max>>$. As $\eta$
grows, the gentle direction's factor $1-m\eta$ falls, and the steep one's turns negative and grows
in size. The rate is least where they balance, $1-m\eta=M\eta-1$. That is at $\eta=2/(m+M)$, here
$<<best>>$, with the rate $(M-m)/(M+m)$. At $\eta=1/M$ the steep factor is 0, and the rate is
$1-m/M$. Either way, the narrower the valley, the nearer the rate is to 1.
"""


def factor(weights, asked):
    return 1 - 2 * max(weights) * asked


def panel(etas, asked):
    return etas.index(asked)


def limit(weights):
    return 1 / max(weights)


def best(weights):
    return 1 / sum(weights)


def general(wanted):
    return {"step": "2/(m + M)", "factor": "(M - m)/(M + m)", "ratio": "1 - m/M"}[wanted]


@mistake(limit, says="Both coordinates must converge. Which one diverges first?")
def gentle_direction(weights):
    return 1 / min(weights)


@mistake(limit, says="Beyond that size a step overshoots, but the iterates can still converge.")
def first_overshoot(limit):
    return limit / 2


@mistake(best, says="The coefficients of $f$ are not its second derivatives.", credit=0.5)
def coefficients_as_curvatures(weights):
    return 2 / sum(weights)


@mistake(best, says="That is ideal for the steep direction, but leaves the other one slow.")
def steep_direction_only(weights):
    return 1 / (2 * max(weights))


@mistake(general, says="The rate is set by the slower of the two directions. Look at both.")
def one_direction_only(wanted):
    return {"step": "1/M", "factor": "1 - m/M", "ratio": "0"}[wanted]


ETA = sympy.Symbol("eta")


def factors(weights, eta):
    start = sympy.ones(2, 1)
    return descend(lambda w: weights[0] * w[0] ** 2 + weights[1] * w[1] ** 2, start, eta)


@proof(panel)
def by_the_first_step(weights, etas, asked):
    return [factors(weights, eta) for eta in etas].index(factors(weights, asked))


def lines(weights):
    """Each factor as a function of the step size."""
    return [1 + ETA * (each - 1) for each in factors(weights, 1)]


def root(line):
    slope, constant = sympy.Poly(line, ETA).all_coeffs()
    return -constant / slope


@proof(limit)
def where_a_factor_reaches_minus_one(weights):
    return min(root(line + 1) for line in lines(weights))


def best_corner(pair, sample):
    """The rate is piecewise linear, so it is least where two of its pieces cross."""
    pieces = [*pair, *(-line for line in pair)]
    corners = [root(p - q) for p, q in combinations(pieces, 2)]
    return min(corners, key=lambda eta: max(p.subs(ETA, eta).subs(sample) for p in pieces))


@proof(best)
def by_trying_every_corner(weights):
    return best_corner(lines(weights), {})


@proof(general)
def by_corners_in_symbols(wanted):
    m, M, w = sympy.symbols("m M w")
    pair, sample = [(w - ETA * (h * w**2 / 2).diff(w)).subs(w, 1) for h in (m, M)], {m: 1, M: 3}
    eta = 1 / M if wanted == "ratio" else best_corner(pair, sample)
    rate = max((line.subs(ETA, eta) for line in pair), key=lambda each: each.subs(sample))
    return eta if wanted == "step" else rate
