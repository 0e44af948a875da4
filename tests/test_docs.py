"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.conftest import ROOT, read_grades, write_files

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def follow(page, cli, folder):
    """Save each named file and run each `sh` block, as a reader would. Return the last folder."""
    for language, block in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            write_files(folder, {named[1]: block})
        for line in block.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                folder /= arguments[0]
            elif program == "cp":
                shutil.copy(*(folder / name for name in arguments))
            else:
                assert program == "autograder"
                cli(*arguments, cwd=folder)
    return folder


def test_a_homework_moves_in_as_the_readme_says(cli, tmp_path):
    course = follow(ROOT / "README.md", cli, tmp_path)
    assert read_grades(course / "graded/lab1")["s1001"]["total"] == "10"
    written = [course / "problems/regression.py", course / "assignments/lab1.toml"]
    assert sum(len(path.read_text().splitlines()) for path in written) < 40


def test_the_instructors_page(cli, tmp_path):
    course = follow(ROOT / "docs/instructors.md", cli, tmp_path)
    assert (course / "out/quiz2/handouts/s1001/quiz2.pdf").is_file()


def test_the_authors_page(cli, tmp_path):
    follow(ROOT / "docs/authoring.md", cli, tmp_path)
    assert "3 of 3 problems verified" in cli("verify", "guide", "--seeds", 3).stdout


def test_the_references_python_example():
    failed, tried = doctest.testfile(str(ROOT / "docs/reference.md"), False, encoding="utf-8")
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
