import numpy as np
import sympy

from autograder import mistake, proof
from solutions.estimation import _bounds as bounds
from solutions.estimation._bounds import EPSILON, SIGMA, WIDTH, N

explanation = r"""
The average has the variance $<<variance|decimal>>/<<size>>$, so Chebyshev's bound is
$$\frac{<<variance|decimal>>}{<<size>>\cdot<<gap|decimal>>^2}\approx<<chebyshev|sig>>.$$
The average is off by $\varepsilon$ when the sum is off by $t=n\varepsilon$, so Hoeffding's bound on
one tail is $\exp(-2n\varepsilon^2/w^2)$, with $w=b-a=<<high - low>>$. The question is about
<<"both tails, which doubles it" if both_sides else "one tail">>:
$$<<"2" if both_sides else "">>\exp\left(-\frac{2\cdot<<size>>
\cdot<<gap|decimal>>^2}{<<(high - low)**2>>} \right)\approx<<hoeffding|sig>>.$$
Setting <<inequality>>'s two-sided bound for the <<"average" if relative else "sum">> equal to
$\delta$ gives $\varepsilon=<<radius>>$.

Both bounds are always true, so the code takes the smaller, and no probability exceeds 1.
Chebyshev's can win for a small variance; Hoeffding's falls exponentially, and wins for large $n$.
"""


def chebyshev(variance, size, gap):
    return variance / (size * gap**2)


def hoeffding(size, gap, low, high, both_sides):
    return (2 if both_sides else 1) * sympy.exp(-2 * size * gap**2 / (high - low) ** 2)


def radius(inequality, relative):
    if inequality == "Chebyshev":
        return "sigma/sqrt(n*delta)" if relative else "sigma*sqrt(n/delta)"
    return "w*sqrt(log(2/delta)/(2*n))" if relative else "w*sqrt(n*log(2/delta)/2)"


def best_tail_bound(sizes, epsilon, variance, low, high):
    exponential = 2 * np.exp(-2 * sizes * (epsilon / (high - low)) ** 2)
    return np.minimum(np.minimum(chebyshev(variance, sizes, epsilon), exponential), 1)


@mistake(chebyshev, says="That uses the variance of one sample, not of the average.")
def one_sample(variance, gap):
    return variance / gap**2


@mistake(hoeffding, says="Count the tails in the event.", credit=0.5)
def wrong_tails(size, gap, low, high, both_sides):
    return hoeffding(size, gap, low, high, not both_sides)


@mistake(hoeffding, says="These samples do not lie in $[0,1]$: the width matters.", credit=0.25)
def unit_width(size, gap, both_sides):
    return hoeffding(size, gap, 0, 1, both_sides) if size * gap**2 < 13 else None


@mistake(radius, says="The event has two tails.", credit=0.5)
def one_tail(inequality, relative):
    text = radius(inequality, relative)
    return text.replace("2/delta", "1/delta") if inequality == "Hoeffding" else None


@mistake(radius, says="Check whether the event is about the sum or the average.", credit=0.5)
def sum_or_average(inequality, relative):
    return radius(inequality, not relative)


@mistake(best_tail_bound, says="Hoeffding's inequality, as stated, covers one tail.", credit=0.5)
def one_tail_in_code(sizes, epsilon, variance, low, high):
    exponential = np.exp(-2 * sizes * (epsilon / (high - low)) ** 2)
    return np.minimum(chebyshev(variance, sizes, epsilon), exponential)


def numbers(size, gap, variance, low, high):
    return {N: size, EPSILON: gap, SIGMA: sympy.sqrt(variance), WIDTH: high - low}


@proof(chebyshev)
def by_markov(numbers):
    return bounds.markov_on_the_square().xreplace(numbers)


@proof(hoeffding)
def by_chernoff(numbers, both_sides):
    return (1 + both_sides) * bounds.markov_on_the_exponential().xreplace(numbers)


@proof(radius)
def by_inverting(inequality, relative):
    both = 2 * bounds.markov_on_the_exponential()
    bound = bounds.markov_on_the_square() if inequality == "Chebyshev" else both
    return bounds.solved_for(EPSILON, bound if relative else bound.subs(EPSILON, EPSILON / N))


@proof(best_tail_bound)
def size_by_size(sizes, *rest):
    points = (numbers(size, *rest) for size in sizes)
    return [min(1, by_markov(point), by_chernoff(point, True)) for point in points]
