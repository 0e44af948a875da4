"""The one error that a user can mend."""

from collections.abc import Iterable


class InputError(Exception):
    """A fault in something that a user supplied. The message gives the place and the cure."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known word, or "" when none is near."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""
