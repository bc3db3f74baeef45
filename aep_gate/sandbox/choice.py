"""Finds a sandbox that works on this machine."""

import os
import sys

from aep_gate.errors import GateError
from aep_gate.sandbox.bubblewrap import Bubblewrap
from aep_gate.sandbox.canary import start_and_try
from aep_gate.sandbox.client import Warden
from aep_gate.sandbox.landlock import Landlock
from aep_gate.sandbox.protocol import Enclosure, NoSandboxError, Sandbox, UnavailableError
from aep_gate.sandbox.seatbelt import Seatbelt
from aep_gate.sandbox.values import Duties, Policy

VARIABLE = "AEP_GATE_SANDBOX"


class Unconfined:
    """For a machine that is itself disposable. The limits still apply."""

    name = "none"

    def enclose(self, policy: Policy) -> Enclosure:
        return Enclosure((), Duties(refuses=False))


_SANDBOXES: dict[str, Sandbox] = {each.name: each for each in (Bubblewrap(), Landlock(), Seatbelt(), Unconfined())}
_IF_DISPOSABLE = f"on a disposable machine, set {VARIABLE}=none"
_HOW_TO_GET_ONE = {
    "linux": f"install bubblewrap, or use Linux 5.13 or newer with Landlock and seccomp; {_IF_DISPOSABLE}",
    "darwin": f"run the gate outside any other sandbox; {_IF_DISPOSABLE}",
}


def start_warden(policy: Policy, outside: str) -> Warden:
    """Starts a warden in the first sandbox that holds. `outside` is a folder of the gate's, for the canary."""
    reasons = []
    for sandbox in _candidates():
        try:
            return start_and_try(sandbox, policy, outside)
        except UnavailableError as error:
            reasons.append(f"{sandbox.name}: {error}")
    message = f"no sandbox works here, so no experiment can run ({'; '.join(reasons)})"
    raise NoSandboxError(message, _HOW_TO_GET_ONE.get(sys.platform, _IF_DISPOSABLE))


def _candidates() -> list[Sandbox]:
    named = os.environ.get(VARIABLE, "").strip().lower()
    if not named:
        return [Seatbelt()] if sys.platform == "darwin" else [Bubblewrap(), Landlock()]
    if named not in _SANDBOXES:
        raise GateError(f"{VARIABLE} is `{named}`, which is no sandbox", f"unset it, or use {', '.join(_SANDBOXES)}")
    return [_SANDBOXES[named]]
