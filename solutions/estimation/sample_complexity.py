import math
from bisect import bisect_left

import sympy

from autograder import mistake, proof
from solutions.estimation import _bounds as bounds
from solutions.estimation._bounds import EPSILON, SIGMA, WIDTH, N

explanation = r"""
The average has a variance of at most $\sigma^2/n$, so Chebyshev's bound on failure is
$\sigma^2/(n\varepsilon^2)$. It is at most $\delta$ when
$$n\ge\frac{<<variance|decimal>>}{<<risk|decimal>>\cdot<<gap|decimal>>^2},$$
and the least such whole number is $<<by_chebyshev>>$. Hoeffding's bound, for both tails and losses
in $[0,w]$, is $2\exp(-2n\varepsilon^2/w^2)$. It is at most $\delta$ when
$$n\ge\frac{<<width**2>>}{2\cdot<<gap|decimal>>^2}\ln(2/<<risk|decimal>>)
\approx<<threshold|sig(6)>>,$$
so $n=<<by_hoeffding>>$. Always round up.

For $k$ models, allow each a failure probability of $\delta/k$; the union bound needs no
independence between them. So in <<inequality>>'s threshold put $\delta/k$ for $\delta$<<
", and $\\varepsilon/2$ for $\\varepsilon$" if ranked else "">>: $$N=<<general>>.$$
The code is Hoeffding's threshold with $\delta/k$ in place of $\delta$, rounded up.
"""


def by_chebyshev(variance, gap, risk):
    return sympy.ceiling(variance / (risk * gap**2))


def threshold(width, gap, risk):
    return width**2 * sympy.log(2 / risk) / (2 * gap**2)


def by_hoeffding(threshold):
    return sympy.ceiling(threshold)


def general(inequality, ranked):
    if inequality == "Chebyshev":
        return f"{'4*' * ranked}k*sigma^2/(delta*epsilon^2)"
    return "2*w^2*log(2*k/delta)/epsilon^2" if ranked else "w^2*log(2*k/delta)/(2*epsilon^2)"


def hoeffding_sample_size(epsilon, delta, width, models):
    return math.ceil((width / epsilon) ** 2 * math.log(2 * models / delta) / 2)


@mistake(by_chebyshev, says=r"Chebyshev's bound divides by the square of $\varepsilon$.")
def gap_not_squared(variance, gap, risk):
    return sympy.ceiling(variance / (risk * gap))


@mistake(by_chebyshev, says="Check whether your $n$ really meets the bound.", credit=0.75)
def chebyshev_rounded_down(variance, gap, risk):
    needed = variance / (risk * gap**2)
    return None if needed.is_integer else sympy.floor(needed)


@mistake(by_hoeffding, says="Check whether your $n$ really meets the bound.", credit=0.75)
def rounded_down(by_hoeffding):
    return by_hoeffding - 1


@mistake(by_hoeffding, says="An estimate can fail in two directions.", credit=0.5)
def one_tail(width, gap, risk):
    return sympy.ceiling(threshold(width, gap, 2 * risk))


@mistake(general, says="That covers one model. Any of the $k$ may fail.", credit=0.25)
def one_model(inequality, ranked):
    return general(inequality, ranked).replace("*k", "").replace("k*", "")


@mistake(hoeffding_sample_size, says="Each average can fail in two directions.", credit=0.5)
def one_tail_in_code(epsilon, delta, width, models):
    return hoeffding_sample_size(epsilon, 2 * delta, width, models)


def least(bound, risk):
    def is_enough(n):
        return bool(bound.xreplace({N: sympy.Integer(n)}) <= risk)

    top = next(16**power for power in range(1, 9) if is_enough(16**power))
    return bisect_left(range(top), True, lo=1, key=is_enough)


@proof(by_chebyshev)
def chebyshev_by_search(variance, gap, risk):
    numbers = {SIGMA: sympy.sqrt(variance), EPSILON: gap}
    return least(bounds.markov_on_the_square().xreplace(numbers), risk)


@proof(hoeffding_sample_size)
def by_search(epsilon, delta, width, models):
    tail = bounds.markov_on_the_exponential().xreplace({EPSILON: epsilon, WIDTH: width})
    return least(tail.exp, sympy.log(delta / (2 * models)).evalf(30))


@proof(by_hoeffding)
def hoeffding_by_search(gap, risk, width):
    return by_search(gap, risk, width, 1)


@proof(general)
def by_inverting(inequality, ranked):
    both = 2 * bounds.markov_on_the_exponential()
    one = bounds.markov_on_the_square() if inequality == "Chebyshev" else both
    union = sympy.Symbol("k", positive=True) * one.subs(EPSILON, EPSILON / (1 + ranked))
    return bounds.solved_for(N, union)
