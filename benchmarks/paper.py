"""Times `generate --pdf` beside Typst alone on the same two-page papers: paper.py [VARIANTS]

The peer is one warm compiler in one process, given the finished source of the students' papers.
`generate` starts from the assignment file, and also writes handouts, keys and the file to print.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import msgspec

from autograder.course.issued import read_issued
from autograder.render.pdf.documents import Stationery, paper_source
from autograder.render.pdf.engine import compile_pdf
from autograder.render.pdf.layout import Layout

QUIZ = """
title = "Quiz"
seed = "benchmark"
problems = [
    {id = "probability/bayes_alarm", parts = ["evidence", "posterior"]},
    {id = "optimization/gradient_step", parts = ["grad", "step"]},
    "linear_algebra/product_shapes",
]
"""


def time_generate(folder: Path, count: int) -> tuple[float, float]:
    command = [sys.executable, "-m", "autograder", "generate", "quiz.toml", "--pdf", "--out", "out"]
    start = perf_counter()
    subprocess.run(
        [*command, "--variants", str(count)], cwd=folder, check=True, capture_output=True
    )
    return perf_counter() - start, os.times().children_user + os.times().children_system


def time_typst(folder: Path) -> tuple[float, float]:
    issued = read_issued(folder / "quiz.issued.jsonl")
    kept = msgspec.json.decode((folder / "quiz.layout.json").read_bytes())
    layout = msgspec.convert(kept["layout"], Layout)
    assert layout.pages == 2, f"the quiz has {layout.pages} pages"
    sources = [
        paper_source(issued.paper(issued.variant(code)), Stationery(), layout, holder)
        for holder, code in issued.holders().items()
    ]
    compile_pdf(sources[0])
    start, cpu = perf_counter(), process_time()
    for source in sources:
        compile_pdf(source)
    return perf_counter() - start, process_time() - cpu


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "quiz.toml").write_text(QUIZ)
        ours, peer = time_generate(folder, count), time_typst(folder)
    print(f"{count} two-page variants")
    for clock, mine, its in zip(("wall", "CPU"), ours, peer, strict=True):
        print(f"{clock:>4}: generate {mine:.2f} s, Typst alone {its:.2f} s, ratio {mine / its:.1f}")


if __name__ == "__main__":
    main()
