"""The stages from a likelihood to an estimator, and their proof."""

import sympy

from autograder import stage, where
from autograder.bank.answers import Expression
from solutions.estimation._calculus import logarithm, theta

SAMPLE = sympy.symbols("x1:4", positive=True)


def mle_stages(likelihood, log, slope, estimator):
    return [
        stage("likelihood", likelihood),
        stage("log-likelihood", log),
        stage("derivative", slope),
        stage("estimator", estimator),
    ]


def map_stages(joint, log, slope, estimator):
    return [
        stage("likelihood times prior", joint, up_to="factor"),
        stage("logarithm", log, up_to="constant"),
        stage("derivative", slope),
        stage("estimator", estimator),
    ]


def worked(stages, symbols):
    """The stages as displayed lines, for an explanation."""
    labels = [r"L(\theta)=", r"\ln L(\theta)=", r"\frac{d\ln L}{d\theta}=", r"\hat\theta="]
    shown = (Expression(each.formula, symbols).latex.replace("log", "ln") for each in stages)
    return "\n".join(f"$${label}{text}$$" for label, text in zip(labels, shown, strict=True))


def peak(objective):
    """The stationary point. Where there are two, they are opposite, and the positive one counts."""
    slope = sympy.together(logarithm(objective).diff(theta))
    coefficients = sympy.Poly(sympy.numer(slope), theta).terms_gcd()[1].all_coeffs()
    assert not any(coefficients[1:-1])
    return sympy.root(sympy.cancel(-coefficients[-1] / coefficients[0]), len(coefficients) - 1)


def by_calculus(objective, **bound):
    """One claim for each stage. Unless told otherwise, x stands for SAMPLE."""
    log = logarithm(objective)
    values = [objective, log, log.diff(theta), peak(objective)]
    # sympy splits the logarithm of a product only when it knows the signs.
    signed = {theta: sympy.Symbol("theta", positive=True)}
    return [where(each.xreplace(signed), **(bound or {"x": list(SAMPLE)})) for each in values]
