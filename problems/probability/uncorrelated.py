"""Uncorrelated but dependent variables."""

from autograder import parts
from problems._claims import offering

prerequisites = ["probability/covariance"]
difficulty = "medium"
minutes = 20

CLAIMS = {
    "independent": r"If $U$ and $V$ are independent, then $\operatorname{Cov}(U,V)=0$.",
    "converse": r"If $\operatorname{Cov}(U,V)=0$, then $U$ and $V$ are independent.",
    "correlated": r"If $\operatorname{Cov}(U,V)\ne0$, then $U$ and $V$ are dependent.",
    "function": r"If $V$ is a non-constant function of $U$, then $\operatorname{Cov}(U,V)\ne0$.",
    "sum": r"""If $\operatorname{Cov}(U,V)=0$, then
    $\operatorname{Var}(U+V)=\operatorname{Var}(U)+\operatorname{Var}(V)$.""",
    "difference": r"""If $\operatorname{Cov}(U,V)=0$, then
    $\operatorname{Var}(U-V)=\operatorname{Var}(U)-\operatorname{Var}(V)$.""",
    "product": r"If $\operatorname{Cov}(U,V)=0$, then $\mathbb E[UV]=\mathbb E[U]\,\mathbb E[V]$.",
    "squares": r"If $\operatorname{Cov}(U,V)=0$, then $\operatorname{Cov}(U^2,V)=0$.",
}

statement = r"""
A feature $X$ takes the values $<<values>>$ with probabilities $<<masses|decimal>>$, in that order.
For a constant $c$, the target is $Y=(X-c)^2$.
"""


def givens(draw):
    return {
        "values": sorted(draw.sample(range(-3, 5), 3)),
        "masses": draw.probabilities(3, denominator=10),
        "offered": draw.sample(CLAIMS, 4),
    }


cov = parts.formula(
    r"Give $\operatorname{Cov}(X,Y)$ in terms of $c$, with exact coefficients.",
    symbols={"c": "real"},
    points=2,
)
centre = parts.number("For which $c$ are $X$ and $Y$ uncorrelated?", digits=3)
argument = parts.manual(
    """Show from the definition of independence that, for this $c$, $X$ and $Y$ are still dependent.
    What does that say about discarding a feature because it is uncorrelated with a target?""",
    points=2,
)
claims = parts.choice(
    "Which statements hold for all random variables $U$ and $V$ with finitely many values?",
    offering(CLAIMS),
    several=True,
    points=2,
)
