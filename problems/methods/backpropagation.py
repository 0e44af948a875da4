"""Backpropagation through one hidden layer."""

import numpy as np

from autograder import parts

prerequisites = ["methods/network_forward", "optimization/gradient_step"]
difficulty = "hard"
minutes = 30

ACTIVATIONS = [("tanh", r"\tanh z"), ("sigmoid", r"1/(1+e^{-z})"), ("softplus", r"\ln(1+e^z)")]

statement = r"""
A network with no biases computes $h=\operatorname{ReLU}(Wx)$ and $\hat y=v^\top h$, where
$\operatorname{ReLU}(z)=\max(0,z)$, entry by entry. Its loss is
$L=<<"\\frac12" if halved else "">>(\hat y-y)^2$. Let
$$W=<<W>>,\quad v=<<v>>,\quad x=<<x>>,\quad y=<<y>>.$$
"""


def givens(draw):
    W, x = draw.matrix(3, 2, (-2, 3)), draw.vector(2, (-3, 3), exclude=[0])
    z, v = W @ x, draw.vector(3, (-3, 3), exclude=[0])
    draw.require(0 not in z and sum(1 for each in z if each > 0) == 2, "two units on and one off")
    fitted = sum(weight * max(each, 0) for weight, each in zip(v, z, strict=True))
    activation, definition = draw.choice(ACTIVATIONS)
    return {
        "W": W,
        "x": x,
        "v": v,
        "y": fitted + draw.integer(-4, 4, exclude=[0]),
        "halved": draw.choice([True, False]),
        "activation": activation,
        "definition": definition,
    }


delta = parts.number(r"Run the forward pass, and find $\partial L/\partial\hat y$.")
outer_gradient = parts.vector(r"Find $\nabla_vL$.")
inner_gradient = parts.matrix(r"Find $\nabla_WL$, in the shape of $W$.", points=2)
chain = parts.formula(
    r"""Now let $w$, $v$, $x$ and $y$ be any real numbers, and let $\hat y=v\,g(wx)$, where
    $g(z)=<<definition>>$. For the same loss, give $\partial L/\partial w$.
    Write $g$ out in full.""",
    symbols=dict.fromkeys(["w", "v", "x", "y"], "real"),
    points=2,
)


def cases(draw):
    yield np.array([[1.0, -1.0], [2.0, 1.0]]), np.array([2.0, 3.0]), np.ones((1, 2)), np.zeros(1)
    for n, d, m in [(1, 2, 4), (4, 1, 2), (5, 2, 1), (3, 3, 3), (40, 4, 6)]:
        yield tuple(draw.rng.normal(size=size) for size in [(m, d), m, (n, d), n])


@parts.function(cases=cases, points=4, only=["numpy"])
def backpropagate(W, v, X, y):
    """Return the pair (gradient for W, gradient for v), in the shapes (m, d) of W and (m,) of v.

    Whatever the written parts use, the loss here is the MEAN of (v @ relu(W @ x) - label)^2 / 2
    over the n rows x of X, whose labels are y. Take the slope of ReLU at exactly 0 to be 0.
    """
