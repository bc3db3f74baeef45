"""A time limit on the gate's own work, for a hook whose caller would otherwise kill it in the middle."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SHORTEST = 0.001
"""A timer of zero seconds is switched off."""


class OutOfTime(BaseException):
    """Like an interrupt, it passes every `except Exception`, and runs every clean-up on its way."""


def _give_up(_number: int, _frame: object) -> None:
    raise OutOfTime


@contextmanager
def time_limit(seconds: float, seconds_to_clean_up: float) -> Iterator[None]:
    """Raises `OutOfTime` in the block, and raises it again in a clean-up that takes too long."""
    before = signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, _SHORTEST), seconds_to_clean_up)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
