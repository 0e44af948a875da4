"""What a solution file declares beside its references."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from autograder.records.forms import Stage

Code = Callable[..., Any]


@dataclass(frozen=True)
class Attached:
    """Code that belongs to some parts. It can still be called, as by another mistake."""

    parts: tuple[str, ...]
    code: Code

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.code(*arguments, **named)


@dataclass(frozen=True)
class KnownMistake(Attached):
    says: str
    credit: Decimal


class Proof(Attached):
    pass


class Acceptance(Attached):
    pass


@dataclass(frozen=True)
class Claim:
    value: Any
    symbols: dict[str, Any]


def _names(references: tuple[Code | str, ...]) -> tuple[str, ...]:
    if not references:
        raise TypeError("name the references that this belongs to, as in @proof(grad)")
    return tuple(each if isinstance(each, str) else each.__name__ for each in references)


def mistake(*references: Code | str, says: str, credit: float = 0) -> Callable[[Code], Attached]:
    """What a student with this misconception gets. Return None where it does not apply.

    `says` reaches the student before the key does, so it must not give the answer.
    """
    if not 0 <= credit < 1:
        raise ValueError("credit is a share of the points, from 0 up to but not including 1")
    return lambda code: KnownMistake(_names(references), code, says, Decimal(str(credit)))


def proof(*references: Code | str) -> Callable[[Code], Attached]:
    """The same answer by another route. A function's proof gets its small cases in exact sympy."""
    return lambda code: Proof(_names(references), code)


def accept(*references: Code | str) -> Callable[[Code], Attached]:
    """Judge a written answer that is not unique. The first parameter is the student's answer."""
    return lambda code: Acceptance(_names(references), code)


def stage(name: str, formula: Any, **options: Any) -> Stage:
    """One stage of a derivation. The options are `weight`, `up_to` and `form`."""
    return Stage(name=name, formula=str(formula), **options)


def where(value: Any, /, **symbols: Any) -> Claim:
    """From a formula's proof: it equals `value` where its symbols stand for these sympy values."""
    return Claim(value, symbols)
