"""A key, typed out as a student who knew it would type it."""

from fractions import Fraction
from typing import Any

from autograder.marking.agreement import rounded
from autograder.records.key import PartKey
from autograder.records.paper import Ask
from autograder.records.values import decode


def typed(ask: Ask, value: Any) -> Any:
    """Numbers are rounded as far as the question allows."""
    if isinstance(value, Fraction):
        return str(rounded(value, ask.digits) if ask.digits else value)
    return [typed(ask, item) for item in value] if isinstance(value, list) else value


def right_answer(ask: Ask, key: PartKey) -> Any:
    if ask.kind == "derivation":
        return [stage.formula for stage in key.stages]
    return typed(ask, decode(key.answer))
