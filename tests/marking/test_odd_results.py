"""Whatever a submission returns, it gets a mark at a small cost."""

from decimal import Decimal
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

from autograder.marking.functions import FunctionMarker
from autograder.marking.submission import Work, read_written
from autograder.records.cases import Case
from autograder.records.key import TaskKey
from autograder.records.paper import Ask, Task, Trial
from autograder.records.run import Call, FunctionRun
from autograder.records.values import Items, encode, text_array

ONE_HASH = Items("set", tuple(encode(i * (2**61 - 1)) for i in range(5_000)))


def outcome(result, expected):
    key = TaskKey([Trial(Case(encode((1,))), encode(expected))])
    ask, run = Ask("f", "f", "function", "", Decimal(1)), FunctionRun([Call(encode(result))])
    return FunctionMarker(Task("", ("x",), []), key).mark("own/task", ask, run).outcome


ODD = {
    "long text among numbers": (["x" * 10**7, *[0] * 1500], "wrong"),
    "forty lists deep": (reduce(lambda inner, _: [inner], range(40), 1j), "wrong"),
    "forty lists around None": ([1, reduce(lambda inner, _: [inner], range(40), None)], "wrong"),
    "a fraction too long to print": (Fraction(7**6000, 3), "wrong"),
    "a key too long to print": ({10**5000: 1}, "wrong"),
    "a member too long to print": ({frozenset([10**5000])}, "wrong"),
    "an array of text": (text_array(np.array(["a", "b", "c"])), "wrong"),
    "a long list": (list(range(5_000)), "limit"),
    "members with one hash": (ONE_HASH, "limit"),
}


@pytest.mark.parametrize("name", ODD)
def test_an_odd_result_is_marked(name):
    result, marked = ODD[name]
    assert outcome(result, np.ones(3)) == marked


def test_a_large_key_may_be_answered_in_lists():
    expected = np.arange(9_000.0).reshape(-1, 1)
    assert outcome(expected.tolist(), expected) == "correct"


@pytest.mark.parametrize(
    "answer",
    [ONE_HASH, [["1/7"] * 400] * 400, ["1+" * 400 + "1"] * 400, Fraction(7**6000, 3)],
    ids=["one hash", "many entries", "long entries", "long fraction"],
)
def test_a_vast_written_answer_is_unreadable(answer):
    ask = Ask("a", "a", "matrix", "", Decimal(1))
    assert read_written("own/task", ask, Work.typed({"a": answer})).outcome == "unreadable"
