"""Turn an LMS download, or a plain folder, into attempts with every file accounted for."""

from autograder.course.intake.collection import collect
from autograder.course.intake.records import Attempt, Fate, Intake, LedgerLine, Origin

__all__ = ["Attempt", "Fate", "Intake", "LedgerLine", "Origin", "collect"]
