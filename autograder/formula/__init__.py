"""Reads typed mathematics and decides equivalence.

Text passes through `spelling` (one alphabet), `tokens`, `grammar` (brackets and operators),
`phrases` (meaning) and `shapes` (a plan to evaluate). `comparison` evaluates plans at `points`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.formula.derivation import judge_derivation as judge_derivation
    from autograder.formula.derivation import read_lines as read_lines
    from autograder.formula.domains import check_symbols as check_symbols
    from autograder.formula.forms import form_fault as form_fault
    from autograder.formula.marker import Derivation as Derivation
    from autograder.formula.marker import Line as Line
    from autograder.formula.reading import Formula as Formula
    from autograder.formula.reading import read as read
    from autograder.formula.spec import Unreadable as Unreadable
    from autograder.formula.values import Value as Value
    from autograder.formula.values import read_number as read_number
    from autograder.formula.values import read_value as read_value
    from autograder.formula.verdicts import Verdict as Verdict
    from autograder.formula.verdicts import equivalent as equivalent

_EXPORTS = {
    "derivation": (
        "judge_derivation",
        "read_lines",
    ),
    "domains": ("check_symbols",),
    "forms": ("form_fault",),
    "marker": ("Derivation", "Line"),
    "reading": ("Formula", "read"),
    "spec": ("Unreadable",),
    "values": ("Value", "read_number", "read_value"),
    "verdicts": ("Verdict", "equivalent"),
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
