"""Products in log space, and log-sum-exp."""

import numpy as np

from autograder import parts

prerequisites = ["probability/bayes_hypotheses"]
difficulty = "medium"
minutes = 25

statement = r"""
A language model gives each of a document's <<count>> words the probability $<<each|decimal>>$, and
gives the document their product. In 64-bit floats that product comes out as `0.0`.

For another document, three classes have the log joint probabilities
$\log P(\text{class }k,\text{document})=<<scores>>$ for $k=1,2,3$. There are no other classes. All
logarithms are natural.
"""


def givens(draw):
    level = -draw.integer(800, 1500)
    return {
        "count": 10 * draw.integer(22, 60),
        "each": draw.choice([0.001, 0.002, 0.004, 0.005, 0.01, 0.02, 0.025]),
        "scores": [level - gap for gap in draw.shuffle([0, *draw.sample(range(1, 5), 2)])],
        "asked": draw.integer(1, 3),
    }


log_product = parts.number("Find the logarithm of the first document's probability.", digits=4)
log_evidence = parts.number(
    r"Find $\log P(\text{document})$ for the second document.", digits=6, points=2
)
posterior = parts.number(r"Find $P(\text{class }<<asked>>\mid\text{document})$.", digits=3)


def ordinary(draw):
    yield (np.array([[0.0, 1.0, -2.0]]),)
    for shape in [(2, 3), (3, 3), (4, 1), (9, 20)]:
        yield (draw.rng.normal(scale=3, size=shape),)


def extreme(draw):
    yield (np.array([[-1000.0, -1001.0], [1000.0, 998.0]]),)
    yield (np.array([[-np.inf, -900.0, -901.0], [-2000.0, 2.0, 2000.0]]),)
    for k in [2, 5]:
        yield (draw.rng.normal(size=(3, k)) + [[-5000], [0], [800]],)
        yield (draw.rng.permuted(draw.rng.normal(size=(2, k)) + np.linspace(-900, 900, k), axis=1),)


@parts.function(
    cases=[parts.group("ordinary", ordinary, points=1), parts.group("extreme", extreme, points=2)],
    only=["numpy"],
    forbid=["np.logaddexp"],
)
def row_log_sum_exp(scores):
    """Return log(sum over j of exp(scores[i, j])) for each row i, with shape (n,).

    scores has shape (n, k). Entries may be as large as 1e4 in size, of either sign, and rows may
    lie far apart. An entry may be -inf, but every row has a finite one.
    """


def sentences(draw):
    yield (np.array([0.5, 0.25]),)
    yield (np.full(200, 0.01),)
    yield (np.array([]),)
    for count in [1, 6, 900]:
        yield (draw.rng.uniform(0.001, 0.2, size=count),)


@parts.function(cases=sentences)
def log_of_product(chances):
    """Return the natural logarithm of the product of 0 to 1,000 positive probabilities.

    chances has shape (n,). The product may be too small for a float. An empty product is 1.
    """
