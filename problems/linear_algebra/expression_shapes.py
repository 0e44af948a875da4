"""Shapes in a linear model with several outputs."""

from autograder import parts
from problems.linear_algebra._draws import whole
from problems.linear_algebra._products import draw_product

prerequisites = ["linear_algebra/product_shapes"]
difficulty = "medium"
minutes = 15

statement = r"""
A data set has $n$ samples, $d$ features and $k$ outputs: three different numbers, each above 1.
The data matrix $X$ has one <<"row" if sizes.X[0] == "n" else "column">> for each sample and one
<<"column" if sizes.X[0] == "n" else "row">> for each feature. The targets $Y$ form a matrix of
shape $<<sizes.Y[0]>>\times <<sizes.Y[1]>>$, and the weights $W$ one of shape
$<<sizes.W[0]>>\times <<sizes.W[1]>>$. Nothing is broadcast.
"""


def givens(draw):
    sizes = {
        name: tuple(draw.shuffle(each))
        for name, each in zip("XYW", ["nd", "nk", "dk"], strict=True)
    }
    sums = []
    for _ in range(4):
        product = draw_product(draw, sizes, 2)
        unused = sorted(sizes.keys() - set(product))
        sums.append((product, draw.choice(unused) + draw.choice(["", r"^\top"])))
    draw.require(len(set(sums)) == 4, "different expressions")
    left, right = (name + draw.choice(["", r"^\top"]) for name in draw.sample("XYW", 2))
    return {
        "sizes": sizes,
        "product": draw_product(draw, sizes, 3, slip=draw.integer(1, 5) == 1),
        "left": left,
        "right": right,
        "sums": sums,
    }


result = parts.shape("What is the shape of $<<product>>$?", symbols=["n", "d", "k"])
middle = parts.shape(
    "What shape must $M$ have for $<<left>> M <<right>>$ to be defined?", symbols=["n", "d", "k"]
)
valid = parts.choice(
    "Which of these expressions are defined?",
    lambda sums: {index: f"${a} - {b}$" for index, (a, b) in enumerate(sums)},
    several=True,
    points=2,
)


def cases(draw):
    for n, d, k in [(2, 3, 2), (3, 3, 3), (1, 4, 2), (4, 1, 3), (3, 2, 1), (20, 6, 4)]:
        yield whole(draw, n, d), whole(draw, k, d), whole(draw, k)


@parts.function(cases=cases, points=3, no_loops=True)
def affine_scores(samples, weights, biases):
    """Return the array of shape (n, k) whose entry [i, c] is the score of sample i for output c.

    That score is biases[c] plus the sum over j of samples[i, j] * weights[c, j]. Whatever the
    layout above, here samples has shape (n, d), weights (k, d) and biases (k,), for any sizes
    from 1 up, equal or not.
    """
