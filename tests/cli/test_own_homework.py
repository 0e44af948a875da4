"""An instructor's ordinary functions, moved in with no statement, mistake or proof."""

import pytest

from tests.cli.classroom import Classroom, assignment

NORMAL = "(draw.rng.normal(size=n),)"
LABELS = "(draw.rng.choice(['spam', 'ham'], n),)"


def homework(root, case, reference, answer=None, options="", parameters="x", name="f"):
    room = Classroom(root)
    head = "import numpy as np\n"
    room.write(
        {
            "problems/own/task.py": f"{head}from autograder import parts\nEPS = 1e-3\n"
            f"def cases(draw):\n    for n in (3, 8, 50):\n        yield {case}\n"
            f"@parts.function(cases=cases, {options})\ndef {name}({parameters}): 'Doc.'\n",
            "solutions/own/task.py": f"{head}def {name}(x, k=2): return {reference}\n",
            "hw1.toml": assignment("task"),
            "in/s1001.py": f"{head}def {name}(x): return {answer or reference}\n",
        }
    )
    return room


@pytest.mark.parametrize(
    ("case", "reference", "answer", "options", "total"),
    [
        (LABELS, "np.mean(x == 'ham') + len(x)", "list(x).count('ham') / x.size + len(x)", "", "1"),
        (
            "(draw.rng.integers(0, 255, 9 * n),)",
            "x.astype('f4') - x.astype('f4').mean()",
            "x - x.mean()",
            "",
            "1",
        ),
        (NORMAL, "x.astype('f4')", "x + 1e-4", "", "0"),
        (NORMAL, "np.sum(x)", None, "only='numpy', atol=np.sqrt(1e-9)", "1"),
        (NORMAL, "np.sort(x)", "sorted(x)", "forbid='sorted'", "0"),
        (NORMAL, "x.tolist()", "x[:, None]", "", "0"),
    ],
    ids=["text labels", "float32", "float32 off", "one package", "one ban", "column for a list"],
)
def test_marks(tmp_path, case, reference, answer, options, total):
    room = homework(tmp_path, case, reference, answer, options)
    room.grade("in")
    assert room.totals() == {"s1001": total}


@pytest.mark.parametrize(
    ("case", "reference", "options", "parameters", "message"),
    [
        ("(n, 3)", "x * k", "", "x", "do not fit f(x)"),
        ("(n, 3)", "x * k", "", "x, *, k=2", "passed by position"),
        (NORMAL, "x.sort()", "", "x", "any function would pass"),
        (NORMAL, "x", "rtol='1e-3'", "x", "rtol must be a number"),
        ("(np.array(['a', None]),)", "1", "", "x", "would not arrive as it is"),
        (NORMAL, "x", "", "x, k=cases", "would not run in the starter"),
    ],
)
def test_what_would_mark_a_class_wrongly_is_refused(
    tmp_path, case, reference, options, parameters, message
):
    room = homework(tmp_path, case, reference, None, options, parameters)
    assert message in room.run("generate", "hw1.toml", "--variants", 1, "--out", "out", expect=2)


def test_a_named_default_reaches_the_starter_as_its_value(tmp_path):
    room = homework(tmp_path, NORMAL, "x", parameters="x, eps=EPS, *, top=np.inf, low=-EPS")
    room.run("generate", "hw1.toml", "--variants", 1, "--out", "out")
    assert "def f(x, eps=0.001, *, top=np.inf, low=-0.001):" in room.text(
        "out/handouts/v001/hw1.py"
    )


def test_a_function_that_kept_its_clashing_name_is_held(tmp_path):
    room = homework(tmp_path, NORMAL, "np.sum(x)", name="total")
    assert "`task_total`" in room.grade("in")
    assert room.totals() == {"s1001": ""}
