"""Composing linear maps."""

from autograder import parts
from problems.linear_algebra._draws import whole

prerequisites = ["linear_algebra/matrix_products"]
difficulty = "medium"
minutes = 15

TURNS = {
    "left": "rotates the plane by 90 degrees anticlockwise",
    "right": "rotates the plane by 90 degrees clockwise",
    "diagonal": "reflects the plane in the line $x_2=x_1$",
    "antidiagonal": "reflects the plane in the line $x_2=-x_1$",
}

statement = r"""
Points of the plane are columns $x=(x_1,x_2)^\top$, with $x_1$ to the right and $x_2$ upwards. The
matrix of a linear map $h$ is the $H$ with $h(x)=Hx$ for every $x$.

- The map $f$ <<turning>>, leaving the origin in place.
- The map $g$ is linear, and sends $(1,0)^\top$ to $(<<first>>)^\top$ and $(0,1)^\top$ to
  $(<<second>>)^\top$.
"""


def givens(draw):
    turn, (a, b, c, d) = draw.choice(TURNS), draw.integers(4, (-4, 4), exclude=[0])
    draw.require(a * d != b * c and abs(b) != abs(c), "an invertible map, not symmetric")
    return {
        "turn": turn,
        "turning": TURNS[turn],
        "first": [a, b],
        "second": [c, d],
        "order": draw.shuffle("fg"),
        "point": draw.integers(2, (-3, 3), exclude=[0]),
    }


g_matrix = parts.matrix("Find the matrix of $g$.")
composed = parts.matrix(
    "Find the matrix of the map $h$ that first applies $<<order[0]>>$ and then $<<order[1]>>$.",
    points=2,
)
twice = parts.vector(r"Find $h(h(x))$ for $x=(<<point>>)^\top$.")


def differences(x):
    return x[1:] - x[:-1]


def backwards(x):
    return x[::-1]


def cases(draw):
    for sizes in [(2, 2, 2), (3, 2), (2,), (2, 4, 3), (1, 3, 1), (3, 3, 3, 3)]:
        matrices = [whole(draw, sizes[i + 1], sizes[i]) for i in range(len(sizes) - 1)]
        yield [lambda x, M=M: M @ x for M in matrices], sizes[0]
    yield [differences, backwards], 4


@parts.function(cases=cases, points=3)
def pipeline_matrix(steps, d):
    """Return the matrix H of shape (m, d) for which H @ x is the result of passing x through steps.

    steps is a list of linear functions, applied in order: steps[0] first. Each takes a 1-D float
    array, returns another, and may change the length. x has d entries, and the final result has
    m. An empty list leaves x as it is.
    """
