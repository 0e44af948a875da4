"""What authors ask of a formula, and the limits on typed text. Light enough for any import."""

from typing import Literal

from msgspec import Struct

MAX_CHARACTERS = 3000
MAX_NESTING = 30
MAX_DEPTH = 120
MAX_DIGITS = 1000
MAX_READINGS = 16
MAX_LINES = 40

UpTo = Literal["constant", "factor"] | None


class Form(Struct, frozen=True, omit_defaults=True):
    """How an answer must be written, so that copying the question is no answer."""

    no_sum: bool = False  # no sum, product or mean over an index
    only: tuple[str, ...] | None = None  # the symbols that may appear
    without: tuple[str, ...] = ()  # functions that may not: "norm", "inv", "det", "log", ...
    expanded: bool = False  # no sum inside a product, power or norm
    logs_expanded: bool = False  # no logarithm of an exponential, or of a product over samples
    max_size: int | None = None  # the most numbers and symbols that may be written


ANY_FORM = Form()


class Stage(Struct, frozen=True, omit_defaults=True):
    """A milestone of a derivation. The last stage is the result."""

    name: str
    formula: str
    weight: int = 1
    up_to: UpTo = None
    form: Form = ANY_FORM


class Unreadable(Exception):
    """Text that has no reading. The message gives the cure; str() adds a caret at the place."""

    def __init__(self, message: str, position: int = 0, text: str = "") -> None:
        super().__init__(message, position, text)
        self.message = message
        self.position = position
        self.text = text

    def __str__(self) -> str:
        start = max(0, self.position - 60)
        excerpt = self.text[start : self.position + 60]
        shown = "".join(letter if letter.isprintable() else " " for letter in excerpt)
        return f"{shown}\n{' ' * (self.position - start)}^\n{self.message}"
