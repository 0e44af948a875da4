"""Looks across a problem's variants for whatever would let copying or guessing pay."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable

from autograder.records.key import QuestionKey
from autograder.records.paper import Question
from autograder.verification.report import Report

ENOUGH_SEEDS = 20
_ENOUGH_VARIANTS = 40
_MOST_REDRAWS = 20
# A number should seldom repeat. A concept or a formula has only so many forms.
_MOST_WINS = {"number": 0.25, "matrix": 0.25, "set": 0.25, "shape": 0.4}
_MOST_WINS_OTHERWISE = 0.55


def _too_common(values: Iterable[Hashable], allowed: float) -> str:
    counts = Counter(values)
    (value, wins), total = counts.most_common(1)[0], counts.total()
    luck = 3 * math.sqrt(allowed * (1 - allowed) / total)
    return f"{value} in {wins} of {total} variants" if wins / total > allowed + luck else ""


def check_variety(
    report: Report, variants: list[tuple[Question, QuestionKey]], redraws: Counter[str]
) -> None:
    if redraws.total() > _MOST_REDRAWS * max(len(variants), 5):
        reason, _ = redraws.most_common(1)[0]
        each = redraws.total() // max(len(variants), 1)
        report.warn(f"The givens are redrawn {each} times a variant", f"mostly for “{reason}”")
    if len(variants) < ENOUGH_SEEDS or not variants[0][1].parts:
        return
    distinct = len({repr(key.givens) for _, key in variants})
    if distinct < min(_ENOUGH_VARIANTS, len(variants) * 0.6):
        report.warn(f"There are only {distinct} distinct variants in {len(variants)} seeds")
    for index, ask in enumerate(variants[0][0].asks):
        if not ask.has_key:
            continue
        keys = [key.parts[ask.part] for _, key in variants]
        answers = [key.shown for key in keys]
        if ask.kind == "choice" and not ask.several:
            fewest = min(len(question.asks[index].options) for question, _ in variants)
            if found := _too_common((answer[:3] for answer in answers), 1 / fewest + 0.05):
                report.warn(f"{ask.part}: one position wins too often", found)
        if ask.kind == "choice":
            answers = [str(sorted(each[4:] for each in answer.split("; "))) for answer in answers]
        if found := _too_common(answers, _MOST_WINS.get(ask.kind, _MOST_WINS_OTHERWISE)):
            report.warn(f"{ask.part}: one answer wins too often", found)
    for reason, count in redraws.items():
        if reason.startswith("the mistake") and count > len(variants):
            share = count / (count + len(variants))
            report.warn(f"In {share:.0%} of draws, {reason}; these are redrawn")
