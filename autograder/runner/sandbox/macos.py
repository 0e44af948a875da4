"""Seatbelt, the sandbox of macOS. Each fork enters it, since it forbids forking."""

import ctypes
from collections.abc import Callable

from autograder.runner.sandbox.policy import Policy

_BASE = """(version 1)
(deny default)
(allow file-read-metadata)
(allow signal (target self))
(allow process-info* (target self))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
    (sysctl-name-prefix "kern.os") (sysctl-name "kern.version") (sysctl-name "kern.hostname"))
(allow file-read* file-write-data (literal "/dev/null"))"""


def profile(policy: Policy) -> str:
    """The last rule that matches wins, so a folder's rule comes before those of what it holds."""
    rules = [(path, "allow file-read* file-map-executable") for path in policy.readable]
    rules += [(path, "deny file-read-data") for path in policy.hidden]
    rules.append((policy.work, "allow file-read* file-write*"))
    rules.sort(key=lambda rule: len(rule[0]))
    lines = [f"({action} (subpath {_quoted(path)}))" for path, action in rules]
    # The next submission inherits the folder itself.
    lines.append(f"(deny file-write* (literal {_quoted(policy.work)}))")
    return "\n".join([_BASE, *lines, "(deny file-write-flags)", "(deny file-link)"])


def confine(policy: Policy) -> Callable[[], None]:
    enter = ctypes.CDLL("/usr/lib/libSystem.B.dylib").sandbox_init
    enter.argtypes = [ctypes.c_char_p, ctypes.c_uint64, ctypes.POINTER(ctypes.c_char_p)]
    text = profile(policy).encode()

    def seal() -> None:
        error = ctypes.c_char_p()
        if enter(text, 0, ctypes.byref(error)):
            raise OSError(f"Seatbelt refused the profile: {error.value!r}")

    return seal


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
