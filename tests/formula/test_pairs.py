"""Answers written from the syllabus without sight of the parser. The pairs are model-labelled."""

import json
from pathlib import Path

import pytest

from autograder import equivalent


@pytest.mark.parametrize(("name", "count"), [("pairs.jsonl", 500), ("notation-pairs.jsonl", 200)])
def test_every_pair_is_read_and_decided_as_labelled(name, count):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    pairs = list(map(json.loads, lines))
    found = {p["id"]: equivalent(p["answer"], p["reference"], p["symbols"]).status for p in pairs}
    assert found == {p["id"]: "equivalent" if p["equivalent"] else "different" for p in pairs}
    assert len(found) == count
