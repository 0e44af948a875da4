"""Reads an assignment's whole class out of the store, and applies the course's policy to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from autograder.course import policy
from autograder.course.assignment import Assignment
from autograder.course.issued import Issued
from autograder.course.standings import (
    Standing,
    blank_result,
    hold_if_contested,
    rival_claims,
    with_decisions,
)
from autograder.course.store import Action, Decision, Graded, Handed, Store
from autograder.records.result import Result


@dataclass(frozen=True)
class Candidate:
    """An attempt with its marks as they would stand if it counted."""

    attempt: Handed | None
    graded: Graded | None
    result: Result

    def for_policy(self) -> policy.Attempt:
        marks = [mark for mark in self.result.marks if mark.max] or self.result.marks
        tried = Fraction(sum(mark.outcome != "missing" for mark in marks), len(marks))
        attempted = tried if self.graded is None or self.graded.final else None
        if self.attempt is None:
            return policy.Attempt(None, False, self.result.total, attempted)
        handed = self.attempt
        late = handed.late if handed.origin.layout == "canvas" else None
        members = handed.students if len(handed.students) > 1 else ()
        return policy.Attempt(handed.time, late, self.result.total, attempted, members)


def decided(decisions: list[Decision], action: Action) -> str | None:
    return next((each.value for each in decisions if each.action == action), None)


def _oldest_first(attempts: list[Handed]) -> list[Handed]:
    """By time where every attempt has one, and otherwise as they were downloaded."""
    if all(attempt.time for attempt in attempts):
        return sorted(attempts, key=lambda attempt: attempt.time or datetime.max)
    return attempts


def candidates(store: Store, issued: Issued) -> dict[str, list[Candidate]]:
    """Each student's graded attempts, oldest first."""
    name = issued.header.cover.assignment
    marks, decisions = store.marks(name), store.decisions(name)
    everyones = decisions.pop("", [])
    attempts: dict[str, list[Handed]] = {}
    for attempt in store.attempts(name):
        for student in attempt.students if attempt.id in marks else ():
            if not decided(decisions.get(student, []), "forget"):
                attempts.setdefault(student, []).append(attempt)
    attempts = {student: _oldest_first(each) for student, each in attempts.items()}
    settled = {student for student, own in decisions.items() if decided(own, "variant")}
    latest = (own[-1] for own in attempts.values() if settled.isdisjoint(own[-1].students))
    rivals = rival_claims(issued, ((attempt, marks[attempt.id]) for attempt in latest))
    found: dict[str, list[Candidate]] = {}
    for student, own in attempts.items():
        for attempt in own:
            graded = marks[attempt.id]
            contested = rivals if settled.isdisjoint(attempt.students) else {}
            result = replace(hold_if_contested(issued, attempt, graded, contested), student=student)
            result = with_decisions(result, decisions.get(student, []), everyones)
            found.setdefault(student, []).append(Candidate(attempt, graded, result))
    for student, made in decisions.items():
        if student not in found and decided(made, "points") and not decided(made, "forget"):
            blank = blank_result(issued, student, decided(made, "variant"))
            found[student] = [Candidate(None, None, with_decisions(blank, made, everyones))]
    return dict(sorted(found.items()))


def term_work(
    store: Store, attempts: dict[str, dict[str, list[policy.Attempt]]], enrolled: Iterable[str]
) -> list[policy.StudentWork]:
    """Join `attempts`, by assignment and student, with the stored extensions and excusals."""
    decisions = {name: store.decisions(name) for name in attempts}
    students = {*enrolled}.union(*attempts.values(), *decisions.values()) - {""}
    works = []
    for student in sorted(students):
        own = {name: each.get(student, []) for name, each in decisions.items()}
        until = {name: decided(made, "extension") for name, made in own.items()}
        works.append(
            policy.StudentWork(
                student,
                {name: each[student] for name, each in attempts.items() if student in each},
                {name: datetime.fromisoformat(text) for name, text in until.items() if text},
                frozenset(name for name, made in own.items() if decided(made, "excuse")),
            )
        )
    return works


def _times_only(store: Store, name: str) -> dict[str, list[policy.Attempt]]:
    """Other assignments matter to this one only through the late tokens that they spend."""
    attempts: dict[str, list[Handed]] = {}
    for attempt in store.attempts(name):
        for student in attempt.students:
            attempts.setdefault(student, []).append(attempt)
    marks = store.marks(name)
    return {
        student: [
            Candidate(each, marks[each.id], marks[each.id].result).for_policy()
            for each in _oldest_first(own)
            if each.id in marks
        ]
        for student, own in attempts.items()
    }


@dataclass(frozen=True)
class Class:
    standings: list[Standing]
    absent: list[str]
    """Enrolled, not excused, and with nothing handed in."""
    extensions: list[datetime]


def read_class(
    assignment: Assignment, issued: Issued, store: Store, enrolled: Iterable[str]
) -> Class:
    name, course = assignment.id, assignment.policy
    enrolled = {*enrolled} or {*issued.header.students}
    own, decisions = candidates(store, issued), store.decisions(name)
    attempts = {name: {student: [c.for_policy() for c in each] for student, each in own.items()}}
    term = {name: policy.Assignment(name, None, assignment.cover.due)}
    if course and (course.tokens.count or course.times or course.extensions):
        for other in (each for each in store.assignments().values() if each.id != name):
            attempts[other.id] = _times_only(store, other.id)
            term[other.id] = policy.Assignment(other.id, Decimal(other.max), other.due)
    works = term_work(store, attempts, enrolled)
    if course:
        works = policy.with_sheets(replace(course, marks=[]), term.values(), works)
    counted = policy.counted_attempts(course, term.values(), works)
    standings = []
    for student, each in own.items():
        choice = counted[student][name]
        kept = each[-1 if choice.index is None else min(choice.index, len(each) - 1)]
        made = decisions.get(student, [])
        standings.append(Standing(kept.result, kept.attempt, kept.graded, choice, made))
    away = {
        student
        for student, made in decisions.items()
        for action in ("excuse", "forget")
        if decided(made, action)
    }
    extensions = [work.extensions[name] for work in works if name in work.extensions]
    return Class(standings, sorted(enrolled - own.keys() - away), extensions)
