"""Takes a download into the store."""

import os
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.intake import collect
from autograder.course.issued import Issued
from autograder.course.roster import Roster
from autograder.course.store import Registered, Store
from autograder.errors import InputError


def take_in(
    assignment: Assignment, issued: Issued, store: Store, source: Path | None, roster: Roster | None
) -> Registered:
    """With no `source`, what was taken in before is all there is."""
    course, before = assignment.bank.course, store.assignments().get(assignment.id)
    path = Path(os.path.relpath(assignment.path.resolve(), course)).as_posix()
    if before and before.path != path and (course / before.path).exists():
        message = f'{before.path} was graded under this id. Give this one its own: id = "..."'
        raise assignment.fault("id", message)
    ledger, notes = (before.ledger, before.notes) if before else ([], [])
    if source is not None:
        known = issued.header.students
        intake = collect(source, assignment.cover.file, roster, assignment.zone, known)
        if not intake.ledger:
            raise InputError(f"There are no files in {source}.")
        ids = store.take_in(assignment.id, intake.attempts)
        ledger, notes = intake.ledger, intake.notes
        for line in ledger:
            line.attempt = None if line.attempt is None else ids[line.attempt]
    elif not before and not store.history(assignment.id):
        raise InputError(f"Nothing is stored for {assignment.id} yet. Name the SUBMISSIONS.")
    most = issued.paper(issued.variant(next(iter(issued.lines)))).points
    registered = Registered(assignment.id, path, str(most), assignment.cover.due, ledger, notes)
    store.register(registered)
    return registered
