from pathlib import Path

import click

from autograder.selfcheck.checker import check_folder
from autograder.selfcheck.report import report


@click.command("check")
@click.argument("file", required=False, type=click.Path(True, dir_okay=False, path_type=Path))
def command(file: Path | None) -> None:
    """Run your functions on the public cases, and read back your written answers.

    Exits 0 when nothing that it can check is wrong, else 1.

    \b
    Example, in a handout's folder:
      autograder check hw1.py
    """
    check = check_folder(Path.cwd(), file)
    click.echo(report(check))
    raise SystemExit(0 if check.passed else 1)
