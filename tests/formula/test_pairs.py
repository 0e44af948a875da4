"""Answers written from the syllabus without sight of the parser. The pairs are model-labelled."""

import json
from pathlib import Path

from autograder import equivalent

LINES = Path(__file__).with_name("pairs.jsonl").read_text(encoding="utf-8").splitlines()


def test_every_pair_is_read_and_decided_as_labelled():
    pairs = list(map(json.loads, LINES))
    found = {p["id"]: equivalent(p["answer"], p["reference"], p["symbols"]).status for p in pairs}
    assert found == {p["id"]: "equivalent" if p["equivalent"] else "different" for p in pairs}
    assert len(found) == 500
