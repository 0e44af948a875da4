import sympy

from autograder import mistake, proof
from solutions.probability._spaces import average, independent_draws

explanation = r"""
One draw misses example 1 with probability $<<1 - 1/size>>$, so all <<draws>> miss it with
probability $\left(<<1 - 1/size>>\right)^{<<draws>>}\approx<<((1 - 1/size)**draws)|sig>>$.
<% if group in ["once", "repeated"] %>
It is drawn exactly once with probability
$<<draws>>\cdot<<1/size>>\left(<<1 - 1/size>>\right)^{<<draws - 1>>}
\approx<<(draws/size * (1 - 1/size)**(draws - 1))|sig>>$.
<% endif %>
So it counts towards $N$ with probability about $<<single|sig>>$<% if group in ["some", "repeated"]
%>, which is what remains of 1<% endif %>.

Write $N$ as a sum of $n$ indicators, one for each example. They are dependent, but expectation is
linear regardless, so $\mathbb E[N]\approx<<size>>\cdot<<single|sig(4)>>\approx<<expected|sig>>$. In
general,
$$\mathbb E[N]=<<general>>.$$
In code the indicators have different means, so add up $1-(1-w_i)^m$ over the examples.
"""

NEVER, ONCE = "(1 - 1/n)^m", "(m/n)*(1 - 1/n)^(m - 1)"
SHARES = {"never": NEVER, "some": f"1 - {NEVER}", "once": ONCE, "repeated": f"1 - {NEVER} - {ONCE}"}


def single(size, draws, group):
    never = (1 - 1 / size) ** draws
    once = never * draws / (size - 1)
    return {"never": never, "some": 1 - never, "once": once, "repeated": 1 - never - once}[group]


def expected(single, size):
    return size * single


def general(group):
    return f"n*({SHARES[group]})"


def expected_distinct(weights, m):
    return (1 - (1 - weights) ** m).sum()


@mistake(single, says="The exponent counts the draws, and the base depends on the examples.")
def roles_swapped(size, draws, group):
    return single(draws, size, group)


@mistake(single, says="That is the probability that it does *not* count.", credit=0.5)
def complement(size, draws, group):
    return 1 - single(size, draws, group)


@mistake(expected, says="There is one indicator for each example, not for each draw.")
def summed_over_draws(single, draws):
    return draws * single


@mistake(general, says="That is one example's probability. $N$ counts over them all.", credit=0.5)
def share_only(group):
    return SHARES[group]


@mistake(expected_distinct, says="That counts the examples that are never seen.")
def unseen(weights, m):
    return ((1 - weights) ** m).sum()


@mistake(expected_distinct, says="The examples are not equally likely: use each one's own weight.")
def weights_ignored(weights, m):
    return len(weights) * (1 - (1 - 1 / len(weights)) ** m)


@proof(expected)
def by_following_the_draws(size, draws, group):
    """Count the sequences that lead to each state (never drawn, drawn once): no indicators."""
    n, ways = int(size), {(int(size), 0): 1}
    for _ in range(draws):
        earlier, ways = ways, {}
        for (never, once), count in earlier.items():
            moves = [(-1, 1, never), (0, -1, once), (0, 0, n - never - once)]
            for d_never, d_once, options in moves:
                if options:
                    state = never + d_never, once + d_once
                    ways[state] = ways.get(state, 0) + count * options

    def counted(never, once):
        return {"never": never, "some": n - never, "once": once, "repeated": n - never - once}[
            group
        ]

    return average(ways, counted) / size**draws


@proof(single)
def by_symmetry(size, draws, group):
    return by_following_the_draws(size, draws, group) / size


@proof(general)
def by_generating_function(group):
    n, m, z = sympy.symbols("n m z", positive=True)
    generating = (1 - 1 / n + z / n) ** m
    zero, one, everything = (
        generating.subs(z, 0),
        generating.diff(z).powsimp().subs(z, 0),
        generating.subs(z, 1),
    )
    kept = {"never": zero, "some": everything - zero, "once": one}
    return n * kept.get(group, everything - zero - one)


@proof(expected_distinct)
def by_enumeration(weights, m):
    return average(independent_draws(weights, m), lambda *run: len(set(run)))
