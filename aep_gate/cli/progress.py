"""One live line on a terminal while a check runs."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from aep_gate.report.escape import plain
from aep_gate.runner.process import Progress

_CLEAR = "\r\x1b[K"


def _is_live() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def watch(label: str) -> Progress | None:
    def show(seconds: float, printed: str) -> None:
        from wcwidth import clip

        latest = next((text.strip() for text in reversed(printed.splitlines()) if text.strip()), "")
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(
            _CLEAR + clip(plain(f"{label} ({seconds:.0f} s)  {latest}"), 0, width - 1),
            end="",
            file=sys.stderr,
            flush=True,
        )

    return show if _is_live() else None


def clear() -> None:
    if _is_live():
        print(_CLEAR, end="", file=sys.stderr, flush=True)


@contextmanager
def cleared() -> Iterator[None]:
    try:
        yield
    finally:
        clear()
