"""A key, typed out as a student who knew it would type it."""

from decimal import ROUND_HALF_UP, Context
from fractions import Fraction
from typing import Any

from autograder.records.key import PartKey
from autograder.records.paper import Ask
from autograder.records.values import decode


def typed(ask: Ask, value: Any) -> Any:
    """Numbers are rounded as far as the question allows."""
    if isinstance(value, Fraction):
        if ask.digits is None and value.denominator < 10**15:
            return str(value)
        rounding = Context(prec=ask.digits or 30, rounding=ROUND_HALF_UP)
        return str(rounding.divide(*value.as_integer_ratio())).lower()
    return [typed(ask, item) for item in value] if isinstance(value, list) else value


def right_answer(ask: Ask, key: PartKey) -> Any:
    if ask.kind == "derivation":
        return [stage.formula for stage in key.stages]
    return typed(ask, decode(key.answer))
