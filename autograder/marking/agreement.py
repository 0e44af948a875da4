"""Decides whether a written value agrees with a key, and says how it does not."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from fractions import Fraction
from typing import Any

from autograder import formula
from autograder.marking.answers import UNDEFINED
from autograder.records.paper import Ask

# An exact answer may be typed as a Python float, such as 10/11 outside quotes.
_FLOAT_NOISE = Fraction(1, 10**12)


@dataclass(frozen=True)
class Agreement:
    """`agrees` is None where a person must decide. Only `hint` may give the key away."""

    agrees: bool | None
    says: str = ""
    hint: str = ""


def entries(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return [entry for item in value for entry in entries(item)]


def half_unit(key: Fraction, digits: int) -> Fraction:
    """Half a unit of the key's last asked-for significant figure."""
    leading = Context(prec=1, rounding=ROUND_DOWN).divide(*key.as_integer_ratio()).adjusted()
    return Fraction(10) ** (leading - digits + 1) / 2 if key else Fraction(0)


def rounded(value: Any, digits: int) -> Any:
    """A number, or each in a list, to this many significant figures."""
    if isinstance(value, list):
        return [rounded(item, digits) for item in value]
    return Fraction(Context(digits, ROUND_HALF_UP).divide(*value.as_integer_ratio()))


def _near(value: Fraction, key: Fraction, digits: int | None, largest: Fraction) -> bool:
    if value == key:
        return True
    if digits is None and value.denominator == 1:
        return False
    noise = _FLOAT_NOISE * (abs(key) or largest)
    return abs(value - key) <= noise + (0 if digits is None else half_unit(key, digits))


def _all_near(values: list[Fraction], keys: list[Fraction], digits: int | None) -> bool:
    largest = max(map(abs, keys), default=Fraction(0))
    return len(values) == len(keys) and all(
        _near(value, key, digits, largest) for value, key in zip(values, keys, strict=True)
    )


def size_of(value: Any) -> tuple[int, ...]:
    return (len(value), *size_of(value[0])) if isinstance(value, list) and value else ()


def _numbers_agree(value: Any, key: Any, ask: Ask, hints: bool) -> Agreement:
    mine, theirs = entries(value), entries(key)
    if ask.kind == "matrix" and size_of(value) != size_of(key):
        same_values = _all_near(mine, theirs, ask.digits)
        turned = size_of(value) == size_of(key)[::-1] and _is_transposed(value, key, ask)
        says = "The values are right, and only the shape is wrong." if same_values or turned else ""
        return Agreement(False, says or "It has the wrong shape. Count its rows and columns.")
    if _all_near(mine, theirs, ask.digits):
        return Agreement(True)
    if len(mine) != len(theirs):
        return Agreement(False, hint=f"There are {len(theirs)} values, not {len(mine)}.")
    if any(_all_near(mine, theirs, digits) for digits in range(2, ask.digits or 3)):
        wanted = f"{ask.digits} significant figures" if ask.digits else "the exact value"
        return Agreement(False, f"It is close, but the question asks for {wanted}. Round last.")
    return Agreement(False, hint=_pattern(value, key, ask) if hints else "")


def _is_transposed(value: Any, key: Any, ask: Ask) -> bool:
    if len(size_of(value)) != 2:
        return False
    columns = [list(column) for column in zip(*value, strict=True)]
    return _all_near(entries(columns), entries(key), ask.digits)


def _pattern(value: Any, key: Any, ask: Ask) -> str:
    mine, theirs = entries(value), entries(key)
    if _all_near([-entry for entry in mine], theirs, ask.digits):
        return "The sign is wrong."
    if _is_transposed(value, key, ask):
        return "The values are right, but transposed."
    if len(mine) > 1:
        top, bottom = max(zip(mine, theirs, strict=True), key=lambda pair: abs(pair[1]))
        factor = (top / bottom).limit_denominator(100) if bottom else 0
        if factor and _all_near([entry / factor for entry in mine], theirs, ask.digits):
            return f"It is {factor} times the right answer."
        wrong = sum(not _all_near([a], [b], ask.digits) for a, b in zip(mine, theirs, strict=True))
        return f"{wrong} of its {len(mine)} values differ."
    return ""


def _shapes_agree(value: Any, key: Any, ask: Ask) -> Agreement:
    if UNDEFINED in (value, key) or len(value) != len(key):
        return Agreement(value == key or (value, key) == ((), ("1", "1")))
    return Agreement(
        all(
            mine == theirs or bool(ask.symbols and formula.equivalent(mine, theirs, ask.symbols))
            for mine, theirs in zip(value, key, strict=True)
        )
    )


def _formulas_agree(value: str, key: str, ask: Ask, hints: bool) -> Agreement:
    verdict = formula.equivalent(
        value, key, ask.symbols, up_to=ask.up_to, variables=ask.variables, form=ask.form
    )
    if verdict.status in ("ambiguous", "undecided"):
        return Agreement(None, verdict.reason)
    hint = " ".join(filter(None, [verdict.hint, verdict.counterexample])) if hints else ""
    faults = (formula.form_fault(reading, ask.form) for reading in verdict.readings)
    return Agreement(bool(verdict), verdict.reason or (hints and next(faults, "")) or "", hint)


def agree(value: Any, key: Any, ask: Ask, hints: bool = False) -> Agreement:
    """Compare one reading of an answer with a key, a known mistake or a carried value."""
    if ask.kind in ("formula", "derivation"):
        return _formulas_agree(value, key, ask, hints)
    if ask.kind == "shape":
        return _shapes_agree(value, key, ask)
    if ask.kind == "choice":
        return Agreement(value == key)
    return _numbers_agree(value, key, ask, hints)
