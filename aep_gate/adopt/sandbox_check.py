"""Tells `doctor` which sandbox the experiments would run in."""

import os
import tempfile

from aep_gate.adopt.diagnosis import Diagnosis, Level
from aep_gate.errors import GateError
from aep_gate.sandbox.choice import VARIABLE, start_warden
from aep_gate.sandbox.values import Policy


def diagnose_the_sandbox() -> Diagnosis:
    with tempfile.TemporaryDirectory(prefix="aep-gate-") as folder:
        own = os.path.realpath(tempfile.mkdtemp(dir=folder))
        try:
            warden = start_warden(Policy([own], own), os.path.dirname(own))
        except GateError as error:
            return Diagnosis("sandbox", Level.ERROR, error.message, error.hint)
        warden.close()
    if not warden.duties.refuses:
        detail = f"{VARIABLE}=none lets experiments change any file and reach any server"
        return Diagnosis("sandbox", Level.WARNING, detail, f"unset {VARIABLE}  # unless this machine is disposable")
    return Diagnosis("sandbox", Level.OK, f"experiments run under {warden.name}, which held on a file and a socket")
