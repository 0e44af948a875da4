import sympy

from autograder import mistake, proof
from solutions.estimation._calculus import spread_of
from solutions.estimation._intervals import around, gaussian_cut, quantile, within

explanation = r"""
Each tail holds $<<((1 - level)/2)|decimal>>$, so take the $<<((1 + level)/2)|decimal>>$-quantile,
$<<cut|decimal>>$. For $\mu$ the interval is $<<centre>>\pm<<cut|decimal>>\cdot<<doubt|decimal>>$,
from $<<parameter[0]|sig(4)>>$ to $<<parameter[1]|sig(4)>>$.

A new observation is $\mu$ plus independent noise, so the variances add:
$<<(doubt**2)|decimal>>+<<noise**2>>=<<(doubt**2 + noise**2)|decimal>>$. Going $<<cut|decimal>>$
standard deviations each way gives $<<prediction[0]|sig(4)>>$ to $<<prediction[1]|sig(4)>>$.

New observations have noise of their own but share one $\mu$, so <<target_text>> is <<split>>. The
half-width is $z$ times its standard deviation: $<<half_width>>$.

A skewed posterior's shortest interval is not the central one. The code tries each length in turn,
from 1 up, and stops at the first run that holds enough.
"""


def cut(level):
    return quantile((1 + level) / 2)


def parameter(centre, cut, doubt):
    return around(centre, cut, doubt**2)


def prediction(parameter, doubt, noise):
    low, high = parameter
    return around((low + high) / 2, (high - low) / (2 * doubt), doubt**2 + noise**2)


def half_width(target):
    variance = {"mean": "s^2 + sigma^2/k", "sum": "k^2 s^2 + k sigma^2", "change": "2 k sigma^2"}
    return f"z*sqrt({variance[target]})"


def split(target):
    return {
        "mean": r"$\mu$ plus the average of $k$ noises, with variance $s^2+\sigma^2/k$",
        "sum": r"$k\mu$ plus $k$ noises, with variance $k^2s^2+k\sigma^2$",
        "change": r"$2k$ noises alone ($\mu$ cancels), with variance $2k\sigma^2$",
    }[target]


def shortest_credible_interval(mass, level):
    for extra, _ in enumerate(mass):
        for low, _ in enumerate(mass):
            if mass[low : low + extra + 1].sum() >= level:
                return low, low + extra
    return None


@mistake(parameter, says="The probability that is left out is split between two tails.", credit=0.5)
def one_tail(centre, level, doubt):
    return around(centre, quantile(level), doubt**2) if float(level) in (0.9, 0.95, 0.99) else None


@mistake(prediction, says=r"You are unsure of $\mu$ too, so count both sources.", credit=0.25)
def noise_only(centre, cut, noise):
    return around(centre, cut, noise**2)


@mistake(prediction, says="Variances add; standard deviations do not.", credit=0.25)
def deviations_added(centre, cut, doubt, noise):
    return around(centre, cut, (doubt + noise) ** 2)


@mistake(half_width, says=r"The new observations share one $\mu$, so they are dependent.")
def treated_as_independent(target):
    factor = {"mean": "1/k", "sum": "k", "change": "2*k"}[target]
    return f"z*sqrt((s^2 + sigma^2)*{factor})"


MU, NOISE, OTHER = sympy.symbols("mu noise other")


@proof(parameter)
def from_the_cdf(level, centre, doubt):
    return within(gaussian_cut(level), centre, spread_of(MU, {MU: (centre, doubt)}))


@proof(prediction)
def from_the_sum(level, centre, doubt, noise):
    variance = spread_of(MU + NOISE, {MU: (centre, doubt), NOISE: (0, noise)})
    return within(gaussian_cut(level), centre, variance)


@proof(half_width)
def from_the_totals(target):
    z, s, sigma, k, m = sympy.symbols("z s sigma k m", positive=True)
    total, other = k * MU + NOISE, k * MU + OTHER
    laws = {MU: (m, s), NOISE: (0, sympy.sqrt(k) * sigma), OTHER: (0, sympy.sqrt(k) * sigma)}
    quantity = {"mean": total / k, "sum": total, "change": total - other}[target]
    return z * sympy.sqrt(spread_of(quantity, laws))


@proof(shortest_credible_interval)
def among_all_runs(mass, level):
    runs = [(low, high) for high in range(len(mass)) for low in range(high + 1)]
    enough = [(low, high) for low, high in runs if sum(mass[low : high + 1]) >= level]
    return min(reversed(enough), key=lambda run: run[1] - run[0])
