"""What every medium tells a student about the form of an answer."""

import re
from decimal import Decimal

from autograder.records.forms import Form
from autograder.records.paper import LETTERS, NUMERIC_KINDS, Ask, Question, Task
from autograder.records.result import show_points

_BY_HAND = {
    "shape": "Give the shape, or “undefined” if there is none.",
    "derivation": "Show your steps, one per line, ending with the result.",
}
_FREEDOMS = {"constant": "constant term", "factor": "positive constant factor"}
_TYPED = {
    "number": 'as in 0.25 or "10/11"',
    "vector": 'as in [4, "-1/2"]',
    "matrix": 'by rows, as in [[1, 2], [3, "1/4"]]',
    "set": 'in any order, as in [2, "sqrt(3)"]',
    "shape": 'as in (4, 3) or "undefined"',
    "choice": 'as in "a"',
    "several": 'as in ["a", "c"], or [] for none',
    "formula": 'in quotes, as in r"2x^2/(1 + e^-x)"',
    "derivation": 'as a list of lines, each like r"L = 2x + 1"',
    "manual": "as text in quotes",
}
_IN_A_BOX = {
    "number": "0.25 or 10/11",
    "vector": "[4, -1/2]",
    "matrix": "[[1, 2], [3, 1/4]]",
    "set": "{2, sqrt(3)}",
    "shape": "4 x 3",
    "formula": "2x^2/(1 + e^-x)",
}


def points_text(points: Decimal) -> str:
    return f"{show_points(points)} point{'s' * (points != 1)}"


def part_label(question: Question, ask: Ask) -> str:
    """Parts are numbered, as in 2.1, since letters name the options of a choice."""
    return f"{question.number}.{question.asks.index(ask) + 1}"


def lettered(ask: Ask) -> list[tuple[str, str]]:
    return list(zip(LETTERS, ask.options, strict=False))


def _form_sentences(form: Form) -> list[str]:
    demands = [
        (form.no_sum, "Leave no sum or product over an index."),
        (form.without, f"Do not use {' or '.join(f'`{name}`' for name in form.without)}."),
        (form.expanded, "Multiply out all brackets."),
        (form.logs_expanded, "Expand logarithms of products and of exponentials."),
        (form.max_size, f"Simplify it to at most {form.max_size} numbers and symbols."),
    ]
    return [sentence for applies, sentence in demands if applies]


def how_to_answer(ask: Ask, task: Task | None = None) -> str:
    """Markdown that holds on paper as well as in a file."""
    sentences = []
    if ask.kind in NUMERIC_KINDS:
        what = "the value" if ask.kind == "number" else "each value"
        rounded = f"to at least {ask.digits} significant figures, rounding only at the end"
        how = rounded if ask.digits else "exactly"
        sentences.append(f"Give {what} {how}.")
    elif ask.kind == "choice":
        sentences.append("Choose all that apply." if ask.several else "Choose one.")
    elif ask.kind in _BY_HAND:
        sentences.append(_BY_HAND[ask.kind])
    if ask.symbols:
        allowed = ask.form.only or ask.symbols
        sentences.append(f"You may use {', '.join(f'`{name}`' for name in allowed)}.")
    sentences += _form_sentences(ask.form)
    if ask.up_to:
        sentences.append(f"Any {_FREEDOMS[ask.up_to]} may be left out.")
    if task is not None:
        sentences += task.rules.describe()
        if task.random:
            sentences.append(
                "A right answer fails our statistical tests less than once in a million."
            )
    return " ".join(sentences)


def how_to_type(ask: Ask) -> str:
    """Plain text that shows the answer's form in Python."""
    return f"Write it {_TYPED['vector' if ask.vector else 'several' if ask.several else ask.kind]}."


def typed_example(ask: Ask) -> str:
    """An answer of the right form for a text box, where no quotes are needed."""
    return _IN_A_BOX["vector" if ask.vector else ask.kind]


def signatures(task: Task) -> str:
    """The stub as a question shows it, without the bodies that a starter needs."""
    return re.sub(r"\n +raise NotImplementedError", "", task.stub)
