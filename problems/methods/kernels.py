"""Kernels and prototype features."""

import numpy as np

from autograder import parts
from problems._claims import select_among

prerequisites = ["methods/nearest_neighbours"]
difficulty = "medium"
minutes = 25

CANDIDATES = {
    "shifted": "$k(x,z)=xz+3$.",
    "cubed": "$k(x,z)=(xz)^3$.",
    "separable": "$k(x,z)=e^{x+z}$.",
    "cosine": r"$k(x,z)=\cos(x-z)$.",
    "lowered": "$k(x,z)=xz-3$.",
    "distance": "$k(x,z)=(x-z)^2$.",
    "added": "$k(x,z)=x+z$.",
    "lopsided": "$k(x,z)=x^2z$.",
}

statement = r"""
A kernel is a function $k(x,z)=\phi(x)^\top\phi(z)$, for some feature map $\phi$. A kernel also
makes features of its own: given prototypes $c_1,\dots,c_m$, an input $x$ becomes
$(k(x,c_1),\dots,k(x,c_m))$.
"""


def givens(draw):
    x, *prototypes = draw.sample([(a, b) for a in range(-1, 3) for b in range(-1, 3)], 4)
    return {
        "x": x,
        "prototypes": prototypes,
        "width": draw.integer(2, 4),
        "halved": draw.choice([True, False]),
        "weights": draw.integers(3, between=(1, 6)),
        "offset": draw.integer(2, 6),
        "degree": draw.integer(3, 4),
        "offered": draw.sample(CANDIDATES, 5),
    }


features = parts.vector(
    r"""Let $k(x,z)=\exp\left(-\frac{\|x-z\|^2}{<<"2" if halved else "">>\sigma^2}\right)$, with
    $\sigma=<<width>>$. The prototypes are $<<prototypes>>$. Give the features of $x=<<x>>$.""",
    points=2,
    digits=3,
)
prediction = parts.number(
    "A linear model on those features has weights $<<weights>>$ and no intercept. Find its output.",
    digits=3,
)
feature_map = parts.vector(
    r"""For real numbers $x$ and $z$, the kernel $(xz+<<offset>>)^<<degree>>$ has a feature map
    $\phi(x)=(a_0,a_1x,\dots,a_<<degree>>x^<<degree>>)$ with positive coefficients. Give
    $a_0,\dots,a_<<degree>>$.""",
    points=2,
    digits=3,
)
valid = select_among(CANDIDATES, "Select every function that is a kernel on the real numbers.")


def cases(draw):
    yield np.array([[0.0, 1.0], [2.0, 0.0]]), np.array([[0.0, 1.0]]), 2.0
    for n, m, d in [(1, 3, 2), (4, 2, 1), (3, 3, 3), (30, 7, 5)]:
        yield draw.rng.normal(size=(n, d)), draw.rng.normal(size=(m, d)), draw.rng.uniform(1.2, 1.8)


@parts.function(cases=cases, points=3, no_loops=True, only=["numpy"])
def prototype_features(X, prototypes, sigma):
    """Return the (n, m) array of exp(-|x - c|^2 / (2 sigma^2)), for rows x and prototypes c.

    Use this kernel whichever one the written parts use. X has shape (n, d), prototypes has shape
    (m, d), sigma > 0, and the norm is Euclidean.
    """
