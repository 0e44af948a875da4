"""Finite probability spaces, as dicts from an outcome (a tuple) to its mass.

Proofs use them to work from the definitions alone.
"""

from itertools import product

import sympy


def average(space, quantity):
    return sum(mass * quantity(*outcome) for outcome, mass in space.items())


def chance(space, event, given=lambda *outcome: True):
    kept = {outcome: mass for outcome, mass in space.items() if given(*outcome)}
    return sum(mass for outcome, mass in kept.items() if event(*outcome)) / sum(kept.values())


def covariation(space, first, second):
    """Half the mean product of the differences between two independent outcomes."""
    pairs = product(space.items(), repeat=2)
    gaps = (p * q * (first(*a) - first(*b)) * (second(*a) - second(*b)) for (a, p), (b, q) in pairs)
    return sum(gaps) / 2


def spread(space, quantity):
    return covariation(space, quantity, quantity)


def space_of_pmf(values, masses):
    return {(value,): mass for value, mass in zip(values, masses, strict=True)}


def space_of_table(table):
    """Outcomes are (row, column)."""
    return {cell: table[cell] for cell in product(range(table.rows), range(table.cols))}


def independent_draws(masses, count):
    """Outcomes are sequences of indices into `masses`."""
    runs = product(range(len(masses)), repeat=int(count))
    return {run: sympy.prod(masses[index] for index in run) for run in runs}
