"""What a kind of sandbox has to provide."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from aep_gate.errors import GateError
from aep_gate.sandbox.values import Duties, Policy


class UnavailableError(Exception):
    """This kind of sandbox does not work here. The message says why."""


class NoSandboxError(GateError):
    """No kind works here, so no experiment may run."""


class Enclosure(NamedTuple):
    launcher: Sequence[str]
    """Words to put before the command that starts the warden."""
    duties: Duties


class Sandbox(Protocol):
    name: str

    def enclose(self, policy: Policy) -> Enclosure:
        """Says how to start a warden whose jobs are held to the policy. May raise `UnavailableError`."""
