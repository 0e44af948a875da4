"""Converts between an author's sympy values and the form that keys have."""

from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy

from autograder import formula
from autograder.bank.draw import exact
from autograder.bank.givens import decode_given, encode_given
from autograder.bank.parts import Written
from autograder.bank.symbolic import evaluate
from autograder.bank.text import latex, significant
from autograder.marking.answers import UNDEFINED, value_latex
from autograder.records.forms import Stage
from autograder.records.paper import LETTERS, Ask
from autograder.records.values import Data


@lru_cache(maxsize=1_000)
def _readings(text: str, symbols: tuple[tuple[str, str], ...]) -> tuple[formula.Formula, ...]:
    """Most references give the same formula in every variant."""
    return formula.read(text, dict(symbols))


class Expression:
    """A formula, the reference's or the student's, as later functions receive it.

    In an f-string it is bracketed text. `at(S=3, n=7)` is its exact sympy value.
    """

    def __init__(self, text: Any, symbols: dict[str, str]) -> None:
        readings = _readings(str(text), tuple(symbols.items()))
        if len(readings) > 1:
            both = " or ".join(reading.text for reading in readings)
            raise ValueError(f"{str(text)!r} can be read as {both}. Add brackets.")
        self.formula = readings[0]

    @property
    def latex(self) -> str:
        return self.formula.latex

    def at(self, /, **values: Any) -> Any:
        return evaluate(self.formula, **values)

    def __str__(self) -> str:
        return str(self.formula)


def as_fixture(part: Written, raw: Any) -> Any:
    """A reference's result, as later functions and the explanation receive it."""
    if part.kind in ("formula", "derivation"):
        return Expression(_formula_text(raw), part.asked["symbols"])
    if part.kind == "matrix":
        return sympy.Matrix(raw)
    if part.kind == "set":
        return sorted(set(exact(list(raw))), key=to_fraction)
    return sympy.Integer(raw) if part.kind == "number" and type(raw) is int else raw


def _formula_text(raw: Any) -> str:
    staged = isinstance(raw, list) and raw and isinstance(raw[-1], Stage)
    return raw[-1].formula if staged else str(raw)


def to_fraction(value: Any) -> Fraction:
    if isinstance(value, sympy.MatrixBase | np.ndarray) and np.size(value) == 1:
        value = np.array(value).item()
    if isinstance(value, int | np.integer | Fraction | sympy.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating | sympy.Float) and np.isfinite(float(value)):
        return Fraction(f"{float(value):.15g}")
    close = value.evalf(60) if isinstance(value, sympy.Expr) else None
    if close is None or not close.is_Number or not close.is_finite:
        raise TypeError(f"the answer must be a finite real number, not {value!r}")
    # evalf marks total cancellation by a result with no significant digits.
    if close.is_zero or not close.is_comparable:
        return Fraction(0)
    return Fraction(Context(prec=50).plus(Decimal(str(close))))


def to_key(ask: Ask, raw: Any, options: tuple[Data, ...] = ()) -> Any:
    if ask.kind == "number":
        return to_fraction(raw)
    if ask.kind == "set":
        return sorted(set(map(to_fraction, raw)))
    if ask.kind == "matrix":
        matrix = sympy.Matrix(raw)
        rows = [list(map(to_fraction, row)) for row in matrix.tolist()]
        return [row[0] for row in rows] if matrix.cols == 1 else rows
    if ask.kind == "shape":
        if isinstance(raw, str) and raw != UNDEFINED:
            raise TypeError(f"a shape is a tuple or {UNDEFINED!r}, not {raw!r}")
        return raw if isinstance(raw, str) else tuple(map(str, raw))
    if ask.kind == "choice":
        return sorted(_letter(key, options) for key in (raw if ask.several else [raw]))
    if ask.kind == "manual":
        return None
    return Expression(_formula_text(raw), ask.symbols).formula.text


def option_value(key: Any) -> Data:
    """1 and sympy's 1 are one option, as are True, numpy's and sympy's."""
    truth = isinstance(key, np.bool_ | sympy.logic.boolalg.BooleanAtom)
    return encode_given(bool(key) if truth else exact(key))


def _letter(key: Any, options: tuple[Data, ...]) -> str:
    if option_value(key) not in options:
        raise ValueError(f"{key!r} is not among the options {list(map(decode_given, options))}")
    return LETTERS[options.index(option_value(key))]


def from_key(ask: Ask, value: Any, options: tuple[Data, ...] = ()) -> Any:
    """A student's answer, as a later function receives it."""
    if ask.kind in ("formula", "derivation"):
        return Expression(value, ask.symbols)
    if ask.kind == "shape":
        return value if value == UNDEFINED else tuple(int(s) if s.isdigit() else s for s in value)
    if ask.kind == "choice":
        keys = [decode_given(options[LETTERS.index(letter)]) for letter in value]
        return set(keys) if ask.several else keys[0]
    if ask.kind == "set":
        return list(map(sympy.Rational, value))
    return sympy.Matrix(value) if ask.kind == "matrix" else sympy.Rational(value)


def show_answer(ask: Ask, raw: Any, value: Any) -> str:
    """An answer for people, in Markdown. `value` is `raw` in the form that keys have."""
    if ask.kind == "manual":
        return str(raw)
    if ask.kind == "choice":
        chosen = (f"({letter}) {ask.options[LETTERS.index(letter)]}" for letter in value)
        return "; ".join(chosen) or "none"
    if ask.kind in ("formula", "derivation"):
        return f"${Expression(value, ask.symbols).latex}$"
    if ask.kind == "shape":
        return f"${value_latex(value, ask)}$"
    if ask.kind == "set":
        raw = set(exact(list(raw)))
    elif ask.kind == "matrix" or isinstance(raw, sympy.MatrixBase):
        raw = sympy.Matrix(raw) if ask.kind == "matrix" else raw[0]
    exactly, rounded = latex(raw), significant(raw, ask.digits) if ask.digits else ""
    if not rounded or rounded == exactly:
        return f"${exactly}$"
    return rf"${exactly} \approx {rounded}$" if len(exactly) < 80 else rf"$\approx {rounded}$"
