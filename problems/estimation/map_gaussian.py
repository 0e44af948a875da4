"""A MAP estimate with a Gaussian prior."""

from autograder import parts
from problems.estimation._derivations import map_derivation, symbols

prerequisites = ["estimation/mle_gaussian_mean"]
difficulty = "medium"
minutes = 25

SPREADS = {
    "variances": ("e^{-(x-\\theta)^2/(2a)}", "e^{-(\\theta-m)^2/(2b)}"),
    "standard deviations": ("e^{-(x-\\theta)^2/(2a^2)}", "e^{-(\\theta-m)^2/(2b^2)}"),
    "precisions": ("e^{-a(x-\\theta)^2/2}", "e^{-b(\\theta-m)^2/2}"),
}
SYMBOLS = symbols("real", "real", m="real", a="positive", b="positive")
LIMITS = {
    "b_large": r"$b\to\infty$",
    "b_small": r"$b\to0$",
    "a_large": r"$a\to\infty$",
    "a_small": r"$a\to0$",
    "n_large": r"$n\to\infty$",
}

statement = r"""
Readings $x_1,\dots,x_n$ of an unknown $\theta$ are independent given $\theta$. Both the noise and
the prior are Gaussian, with the known <<spreads>> $a>0$ and $b>0$. The prior's mean is $m$:
$$p(x\mid\theta)\propto <<kernels[0]>>,\qquad p(\theta)\propto <<kernels[1]>>.$$
"""


def givens(draw):
    spreads, centre = draw.choice(SPREADS), draw.integer(1, 9)
    return {
        "spreads": spreads,
        "kernels": SPREADS[spreads],
        "centre": centre,
        "widths": draw.sample(range(2, 6), 2),
        "xs": draw.integers(draw.integer(3, 5), between=(centre - 1, centre + 8)),
        "target": draw.choice(["mean", "prior"]),
    }


estimator = map_derivation(SYMBOLS)
estimate = parts.number(
    "Evaluate it for $m=<<centre>>$, $a=<<widths[0]>>$, $b=<<widths[1]>>$ and the data $<<xs>>$."
)
penalty = parts.formula(
    r"""For any readings, the MAP estimate minimises
    $<<"\\frac1n" if target == "mean" else "">>\sum_i(x_i-\theta)^2+\lambda(\theta-m)^2$.
    Give $\lambda$.""",
    symbols={"a": "positive", "b": "positive", "n": "positive integer"},
)
limits = parts.choice(
    r"""Hold the mean reading $\bar x\ne m$ and all else fixed. In which limits does the MAP
    estimate tend to $<<"\\bar x" if target == "mean" else "m">>$?""",
    LIMITS,
    several=True,
)
