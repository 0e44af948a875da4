"""Training logistic regression with a penalty."""

from autograder import parts
from problems.optimization._data import binary_labels, extreme_logits

prerequisites = ["optimization/logistic_step"]
difficulty = "medium"
minutes = 25

statement = r"""
With $p_i=1/(1+e^{-x_i^\top w})$ and labels 0 or 1, the cross-entropy is
$L(w)=-\frac1n\sum_i\left(y_i\ln p_i+(1-y_i)\ln(1-p_i)\right)$. Training minimises
$J(w)=L(w)+\lambda\|w\|^2$.
"""


def ordinary(draw):
    for (X, y, w), steps in zip(binary_labels(draw), [1, 2, 3, 0, 1, 300], strict=True):
        yield X, y, w, 0.05, 0.3, steps


def extreme(draw):
    for (X, y, w), steps in zip(extreme_logits(draw), [1, 0], strict=True):
        yield X, y, w, 0.05, 0.001, steps


@parts.function(
    cases=[
        parts.group("ordinary", ordinary, points=3),
        parts.group("extreme logits", extreme, points=2),
    ]
)
def train_logistic(X, y, w, penalty, eta, steps):
    """Take exactly `steps` (0 or more) gradient steps of size eta on J, from w.

    Return (final w, L at the final w). penalty is lambda. X has shape (n, d), y has shape (n,)
    and w has shape (d,). The result must be accurate for logits as large as ±2000.
    """
