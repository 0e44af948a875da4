"""Convex functions."""

import sympy

from autograder import parts

prerequisites = ["optimization/stationary_points"]
difficulty = "medium"
minutes = 20

statement = r"""
A function $f$ is convex on $\mathbb R$ if $f(tu+(1-t)v)\le tf(u)+(1-t)f(v)$ for all real $u$ and
$v$ and all $t$ in $[0,1]$. Equality is allowed.
"""

W = sympy.Symbol("w", real=True)


def givens(draw):
    a, b, c = draw.integers(3, (2, 6))
    pool = [
        (W - a) ** 2,
        b - a * W,
        abs(W - b),
        W**4 + a * W**2,
        sympy.exp(-b * W),
        sympy.log(1 + sympy.exp(a * W)),
        sympy.Max(0, c - W),
        W**3 + c * W,
        W**4 - a * W**2,
        sympy.exp(W) - b * W**2,
        sympy.log(c + W**2),
        sympy.Min(W**2, b),
        1 / (1 + sympy.exp(-W)),
    ]
    return {
        "candidates": draw.sample(pool, 5),
        "square": draw.integer(1, 6),
        "height": draw.integer(1, 4),
        "rate": draw.integer(-3, 3, exclude=[0]),
        "bowl": draw.integers(2, (1, 7)),
        "well": draw.integer(-6, 6, exclude=[0]),
    }


def listed(candidates):
    return {i: f"${sympy.latex(f, ln_notation=True)}$" for i, f in enumerate(candidates)}


convex = parts.choice(
    r"Which of these functions of $w$ are convex on $\mathbb R$?", listed, several=True, points=2
)
curvature = parts.formula(
    r"""Let $f(w)=<<[square, height]|terms(["w^2", "e^{" ~ [rate]|terms(["w"]) ~ "}"])>>$. Find
    $f''(w)$, whose sign decides whether $f$ is convex.""",
    symbols={"w": "real"},
)
limit = parts.number(
    r"""Find the largest $k$ for which $<<[bowl[0], 1, bowl[1]]|terms(["u^2", "kuv", "v^2"])>>$ is
    a convex function of $(u,v)$.""",
    digits=3,
    points=2,
)
witness = parts.vector(
    r"""Show that $h(w)=\left((w<<(-well)|signed>>)^2-1\right)^2$ is not convex: give two numbers
    $(u,v)$ for which the definition fails at $t=\frac12$.""",
    points=2,
)
