"""The file in a handout that `check` reads."""

from pathlib import Path

import msgspec

from autograder.errors import InputError
from autograder.records.key import Key
from autograder.records.paper import Paper, Record

HANDOUT_FILE = "paper.json"
HANDOUT_FORMAT = 1


class Handout(Record):
    """`key` is there only where the assignment says `self_check = "full"`."""

    format: int
    paper: Paper
    key: Key | None = None


class _Versioned(msgspec.Struct):
    format: int


def require_format(content: bytes, known: int, place: object) -> None:
    """Refuse a JSON record from a later release. Raises msgspec.DecodeError for a damaged one."""
    found = msgspec.json.decode(content, type=_Versioned).format
    if found != known:
        raise InputError(
            f"{place} has format {found}, and this release reads format {known}. "
            "Upgrade ml-autograder."
        )


def read_handout(folder: Path) -> Handout:
    path = folder / HANDOUT_FILE
    if not path.is_file():
        raise InputError(
            f"There is no {HANDOUT_FILE} in {folder}. Run the check in your handout's folder."
        )
    try:
        content = path.read_bytes()
        require_format(content, HANDOUT_FORMAT, path)
        return msgspec.json.decode(content, type=Handout)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged ({error}). Get a fresh copy of it.") from None
