"""Writes formulas with drawn coefficients as a person would."""

import sympy


def combination(*terms):
    """combination((1, "A w"), (-2, "b")) is "A w - 2*b". Bracket a term that is a sum."""
    text = ""
    for coefficient, term in terms:
        size = abs(sympy.S(coefficient))
        factor = "" if size == 1 else f"{size}*" if size.is_Integer else f"({size})*"
        text += f" {'-' if coefficient < 0 else '+'} {factor}{term}" if size else ""
    return text.removeprefix(" + ").strip()
