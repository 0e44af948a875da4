"""Independence and conditional independence of three variables."""

from itertools import product

import numpy as np

from autograder import parts
from problems.probability._tables import random_joint

prerequisites = ["probability/joint_table"]
difficulty = "medium"
minutes = 25

statement = r"""
A data set has 125 records with three binary features. Let $A$, $B$ and $C$ be the features of a
record picked uniformly at random. The table counts the records of each kind.

| Records | $B=0,C=0$ | $B=0,C=1$ | $B=1,C=0$ | $B=1,C=1$ |
|---|---|---|---|---|
| $A=0$ |<% for n in counts[:4] %> <<n>> |<% endfor %>

| $A=1$ |<% for n in counts[4:] %> <<n>> |<% endfor %>

"""

# A claim's key names the two variables, then the one that is given, if any.
CLAIMS = {
    key: f"${key[0]}$ and ${key[1]}$ are independent" + (f" given ${key[2]}$." if key[2:] else ".")
    for key in ["AB", "AC", "BC", "ABC", "ACB", "BCA"]
}


def givens(draw):
    """U, V and W have a common cause U, a common effect W, or a lone U; then they are renamed."""

    def coins(count):
        return [(5 - heads, heads) for heads in draw.sample([1, 2, 3, 4], count)]

    (u_coin,), v_coins, w_coins = coins(1), coins(2), coins(4)
    structure = draw.choice(["cause", "cause", "effect", "effect", "lone"])
    order = draw.shuffle([0, 1, 2])
    counts = []
    for outcome in product([0, 1], repeat=3):
        u, v, w = (outcome[index] for index in order)
        for_v, for_w = {"cause": (u, u), "effect": (0, 2 * u + v), "lone": (0, v)}[structure]
        counts.append(u_coin[u] * v_coins[for_v][v] * w_coins[for_w][w])
    a, b, c = draw.integers(3, between=(0, 1))
    return {"counts": counts, "a": a, "b": b, "c": c}


given_one = parts.number(r"Find $P(A=<<a>>\mid C=<<c>>)$.")
given_two = parts.number(r"Find $P(A=<<a>>\mid B=<<b>>,C=<<c>>)$.")
independences = parts.choice("Which statements are true?", CLAIMS, several=True, points=3)


def cases(draw):
    yield (np.array([[[0.25, 0.0], [0.0, 0.25]], [[0.0, 0.25], [0.25, 0.0]]]),)
    for shape in [(2, 2, 2), (3, 2, 4), (3, 3, 3), (3, 4, 1), (4, 5, 3)]:
        yield (random_joint(draw, *shape),)


@parts.function(cases=cases, points=3, atol=1e-12)
def conditional_gaps(joint):
    """Return P(a, b | c) - P(a | c) P(b | c) for every a, b and c, with the same shape as joint.

    joint has three axes of any lengths, and joint[a, b, c] is P(A = a, B = b, C = c). Every value
    of C has positive probability. (A and B are independent given C when every gap is 0.)
    """
