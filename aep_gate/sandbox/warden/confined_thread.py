"""The thread that starts every job.

Linux confines one thread at a time, and a process inherits the confinement of the thread that starts it. So this
thread is confined once, and the warden's other threads stay free to watch and to end what it starts.
"""

import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class ConfinedThread:
    def __init__(self) -> None:
        self._work: queue.SimpleQueue[tuple[Callable[[], Any], list[Any], threading.Event]] = queue.SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            work, outcome, done = self._work.get()
            try:
                outcome.append(work())
            except Exception as error:
                outcome.append(error)
            done.set()

    def start(self, work: Callable[[], T], outcome: list[T | Exception]) -> threading.Event:
        """Begins some work. The event is set once its result, or its exception, has been added to `outcome`."""
        done = threading.Event()
        self._work.put((work, outcome, done))
        return done

    def call(self, work: Callable[[], T]) -> T:
        outcome: list[T | Exception] = []
        self.start(work, outcome).wait()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]
