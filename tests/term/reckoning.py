"""The syllabus's rules, worked out with nothing from the product."""

from fractions import Fraction
from math import ceil

from tests.term.syllabus import worth
from tests.term.term import EXCUSED, EXTRA_HOURS


def homework_points(term, student):
    tokens, points = 1, {}
    for name in term.homework:
        extra = EXTRA_HOURS.get((student, name), 0)
        handed = [(late - extra, earned) for late, earned in term.attempts.get((student, name), [])]
        late, earned = [(0, {}), *(each for each in handed if each[0] <= 72)][-1]
        days = max(0, ceil(late / 24))
        spent = min(tokens, days)
        tokens -= spent
        points[name] = sum(earned.values()) * (1 - Fraction(days - spent, 5))
    return points


def share(name, points):
    return Fraction(points) / sum(worth(name).values())


def final_grade(term, student):
    """The total out of 100, and its letter."""
    homework = sorted(share(*each) for each in homework_points(term, student).items())[1:]
    papers = {
        name: share(name, sum(term.attempts[student, name][0][1].values()))
        for name in term.papers
        if (student, name) != EXCUSED
    }
    weighed = [(3, homework), (2, [papers.pop("midterm")]), (1, [*papers.values()])]
    means = [(weight, sum(shares) / len(shares)) for weight, shares in weighed if shares]
    total = 100 * sum(weight * mean for weight, mean in means) / sum(each[0] for each in means)
    return total, "FCBA"[sum(total >= lowest for lowest in (55, 70, 85))]
