"""Matrix-vector and matrix-matrix products."""

from autograder import parts

prerequisites = ["linear_algebra/product_shapes"]
difficulty = "easy"
minutes = 15

statement = r"""
Let
$$A=<<A>>,\quad x=<<x>>,\quad P=<<P>>,\quad Q=<<Q>>.$$
"""


def givens(draw):
    rows, columns = draw.shuffle([2, 3])
    P, Q = (draw.matrix(2, 2, (-4, 4)) for _ in range(2))
    draw.require(P * Q != Q * P, "matrices that do not commute")
    return {
        "A": draw.matrix(rows, columns, (-4, 5)),
        "x": draw.vector(columns, (-3, 3), exclude=[0]),
        "P": P,
        "Q": Q,
        "order": draw.choice(["PQ", "QP"]),
        "bracketing": draw.choice(["(FG)v", "F(Gv)"]),
        "sizes": draw.shuffle(["n", "d", "k"]),
    }


image = parts.vector("Find $Ax$.")
product = parts.matrix("Find $<<order>>$.", points=2)
cost = parts.formula(
    r"""$F$ is $<<sizes[0]>>\times <<sizes[1]>>$, $G$ is $<<sizes[1]>>\times <<sizes[2]>>$, and $v$
    is a column of $<<sizes[2]>>$ entries. How many multiplications of two numbers does it take to
    compute $<<bracketing>>$, in the order of the brackets, when each entry of each product is
    worked out from its definition? Do not count additions.""",
    symbols=dict.fromkeys("ndk", "positive integer"),
    points=2,
)


def cases(draw):
    for n, d, k in [(2, 2, 2), (2, 3, 4), (1, 4, 1), (3, 1, 2), (1, 1, 1), (7, 5, 3)]:
        yield tuple(draw.rng.integers(-9, 10, size=shape).tolist() for shape in [(n, d), (d, k)])


@parts.function(cases=cases, points=3, only=[], no_mutation=True)
def multiply_lists(A, B):
    """Return the matrix product AB, as a list of rows.

    A is a list of n rows, each a list of d integers. B is a list of d rows of k integers. n, d and
    k are at least 1.
    """
