"""A MAP estimate with a Gamma prior."""

from autograder import parts
from problems.estimation._derivations import map_derivation, symbols

prerequisites = ["estimation/mle_poisson", "estimation/gamma_poisson"]
difficulty = "medium"
minutes = 20

MODELS = {
    "poisson": ("The numbers of faults in rolls of cloth", r"\theta^xe^{-\theta}/x!"),
    "exponential": ("The waiting times between buses", r"\theta e^{-\theta x}"),
}
SYMBOLS = symbols("positive", "nonnegative", a="positive", b="positive")

statement = r"""
<<story>> are independent given $\theta>0$, with $p(x\mid\theta)=<<density>>$. The prior is Gamma,
with shape $a>1$ and <<convention>> $b>0$:
$$p(\theta)\propto\theta^{a-1}e^{<<"-b\\theta" if convention == "rate" else "-\\theta/b">>}.$$
"""


def givens(draw):
    model = draw.choice(MODELS)
    return {
        "model": model,
        "story": MODELS[model][0],
        "density": MODELS[model][1],
        "convention": draw.choice(["scale", "rate"]),
        "xs": draw.integers(draw.integer(3, 6), between=(1, 9)),
        "prior": draw.integers(2, between=(2, 6)),
    }


estimator = map_derivation(SYMBOLS)
estimate = parts.number("Evaluate it for $a=<<prior[0]>>$, $b=<<prior[1]>>$ and the data $<<xs>>$.")
limit = parts.number(
    """Keep that prior, and suppose that the same <<len(xs)>> values are observed again and again.
    What does the MAP estimate tend to?"""
)
weight = parts.number(
    r"""For the original data, the MAP estimate is $w\,\theta_0+(1-w)\,\theta_\infty$, where
    $\theta_0$ is the mode of the prior and $\theta_\infty$ is that limit. Find $w$."""
)
