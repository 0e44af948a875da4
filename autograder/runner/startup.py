"""What a command does first, so that it starts and ends quickly."""

import atexit
import gc
import os


def tune_process() -> None:
    """Call it before numpy loads, and only in a process of our own."""
    # Work is spread over processes, so threads inside numpy only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python's last collection would walk every module, only to free memory that is about to go.
    atexit.register(gc.freeze)
