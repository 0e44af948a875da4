"""Times formula verdicts beside sympy's simplify and math-verify: formula.py [PAIRS.jsonl]

Each line of the file has "answer", "reference", "symbols" and "equivalent". The peers evaluate the
text, so give this only pairs that you trust. It needs the `bench` extra.
"""

import json
import sys
from pathlib import Path
from statistics import median
from time import process_time

import math_verify
import sympy
from sympy.parsing.sympy_parser import parse_expr

from autograder.formula import equivalent

SYMBOLS = {"p": "probability", "z": "real", "a": "positive", "b": "positive"}
PAIRS = [
    {"answer": answer, "reference": reference, "symbols": SYMBOLS, "equivalent": label}
    for answer, reference, label in [
        ("1 - 1/(1 + exp(z))", "1/(1 + exp(-z))", True),
        ("1/(1 + exp(z))", "1/(1 + exp(-z))", False),
        (r"\frac{a}{a+b}", "1 - b/(a + b)", True),
        ("a/a + b", "a/(a + b)", False),
        ("p - p^2", "p*(1 - p)", True),
        ("log(a) + log(b)", "log(a*b)", True),
        ("sqrt(z^2)", "z", False),
        ("a + 0.000000001", "a", False),
    ]
]


def by_simplify(answer, reference, symbols):
    names = {name: sympy.Symbol(name, real=True) for name in symbols}
    texts = (text.replace("lambda", "lamda") for text in (answer, reference))
    ours, theirs = (parse_expr(text, names, transformations="all") for text in texts)
    return sympy.simplify(ours - theirs) == 0


def by_math_verify(answer, reference, symbols):
    return math_verify.verify(math_verify.parse(f"${reference}$"), math_verify.parse(f"${answer}$"))


def compare(pairs=PAIRS):
    """For each judge, ours first: its name, its median CPU time, and how it did."""
    judges = {"autograder": equivalent, "simplify": by_simplify, "math-verify": by_math_verify}
    for name, judge in judges.items():
        times, right, false_accepts = [], 0, 0
        for pair in pairs:
            start = process_time()
            try:
                accepted = bool(judge(pair["answer"], pair["reference"], pair["symbols"]))
            except Exception:
                if judge is equivalent:
                    raise
                accepted = False  # A peer that cannot read an answer rejects it, untimed.
            else:
                times.append(process_time() - start)
            right += accepted == pair["equivalent"]
            false_accepts += accepted and not pair["equivalent"]
        score = f"{right}/{len(pairs)} right, {false_accepts} false accepts, {len(times)} read"
        yield name, median(times), score


def main():
    pairs = PAIRS
    if sys.argv[1:]:
        pairs = list(map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()))
    for name, seconds, score in compare(pairs):
        print(f"{name:12} median {seconds * 1000:.2f} ms, {score}", flush=True)


if __name__ == "__main__":
    main()
