from collections import Counter
from functools import cache
from itertools import permutations, product

import numpy as np
import sympy

from autograder import mistake, proof
from problems.probability.chain_rule import products

explanation = r"""
The chain rule conditions each draw on those before it. Each draw removes one item from the total,
and one from its own label:
$$P(E)=<% for top, bottom in steps %>\frac{<<top>>}{<<bottom>>}<<"" if loop.last else "\\cdot">>
<% endfor %>=<<in_order>>.$$
In symbols, that is $<<general>>$.

A product always equals the joint probability when its factors can be ordered so that each
brings in new variables, given *all* the earlier ones, until every variable has appeared.

<% for key, text in typeset.items() %>
- <<text>> <<"can" if key in always_valid else "cannot">> be ordered in that way.
<% endfor %>

In code, keep a copy of the counts: multiply by the label's share, then take one away from it.
"""


def typeset(offered):
    return products(offered)


def steps(first, second, order):
    sizes = [first, second]
    return [(sizes[k] - order[:i].count(k), first + second - i) for i, k in enumerate(order)]


def in_order(steps):
    return sympy.prod(top / bottom for top, bottom in steps)


def general(order):
    return in_order(steps(*sympy.symbols("a b"), order))


def is_chain(factors):
    earlier = set()
    for factor in factors:
        new, _, known = factor.partition("|")
        if set(known) != earlier or earlier & set(new):
            return False
        earlier |= set(new)
    return len(earlier) == 3


def always_valid(offered):
    return {key for key in offered if any(map(is_chain, permutations(key.split())))}


def sequence_chance(counts, labels):
    left, result = counts.copy(), 1.0
    for label in labels:
        result *= left[label] / left.sum()
        left[label] -= 1
    return result


@mistake(in_order, says="The draws are not independent: an item that is taken is not put back.")
def with_replacement(first, second, order):
    return sympy.prod([first, second][k] / (first + second) for k in order)


@mistake(general, says="The draws are not independent: an item that is taken is not put back.")
def general_with_replacement(order):
    return with_replacement(*sympy.symbols("a b"), order)


@mistake(in_order, says="The total shrinks with each draw too.")
def total_kept(steps, first, second):
    return sympy.prod(top / (first + second) for top, _ in steps)


@mistake(in_order, says="That allows the labels in any order, but $E$ fixes the order.")
def any_order(steps, order):
    return in_order(steps) * sympy.binomial(len(order), sum(order))


@mistake(sequence_chance, says="An item that is taken is not put back, so the counts must change.")
def counts_unchanged(counts, labels):
    return np.prod(counts[labels] / counts.sum())


@proof(sequence_chance)
def by_counting_arrangements(counts, labels):
    """Every ordering of the items is equally likely. Count those that begin in the right way."""
    good = sympy.prod(sympy.ff(counts[k], used) for k, used in Counter(labels).items())
    return good / sympy.ff(sum(counts), len(labels))


@proof(in_order)
def number_by_counting(first, second, order):
    return by_counting_arrangements([first, second], order)


@proof(general)
def formula_by_counting(order):
    return by_counting_arrangements(sympy.symbols("a b"), order)


@cache
def holds_in_symbols(key):
    """Try the product on a joint distribution whose eight weights are free symbols."""
    weights = dict(zip(product([0, 1], repeat=3), sympy.symbols("w:8"), strict=True))

    def mass(names):
        return sum(w for at, w in weights.items() if all(at["xyz".index(n)] for n in names))

    ratio = mass("") / mass("xyz")
    for factor in key.split():
        new, _, known = factor.partition("|")
        ratio *= mass(new + known) / mass(known)
    return ratio == 1  # distinct linear factors cannot cancel


@proof(always_valid)
def by_a_generic_distribution(offered):
    return set(filter(holds_in_symbols, offered))
