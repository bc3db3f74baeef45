"""Landlock, which is a part of Linux and needs nothing installed.

It keeps writes inside some folders. It knows a server only by its port, and cannot tell one that a test started from
the user's own, so sockets are left to the warden.
"""

from aep_gate.sandbox.protocol import Enclosure
from aep_gate.sandbox.values import Duties, Policy


class Landlock:
    name = "landlock"

    def enclose(self, policy: Policy) -> Enclosure:
        # Python's multiprocessing and PostgreSQL cannot work without making files in /dev/shm.
        return Enclosure((), Duties(needs_the_watch=True, applies_landlock=True, shared=["/dev/shm"]))
