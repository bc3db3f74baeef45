"""Says what the sandbox kept from tests that then failed, and which lines of the step would let them reach it."""

import json
import os

from aep_gate.paths import is_inside
from aep_gate.proofs.test_runs import TestRun
from aep_gate.report.summary import listed

_MOST_NAMED = 3
_NAME_SERVER = ":53"


def what_was_refused(run: TestRun | None) -> str:
    """Gives a clause for a report. Empty if nothing was refused."""
    if run is None or not any(run.refused):
        return ""
    printed = " ".join([run.output, *(case.message for case in run.failing.values())])
    addresses = [address for address in run.refused.addresses if not address.endswith(_NAME_SERVER)][:_MOST_NAMED]
    # Tools also try writes that they can do without. One that a failure mentions is the likelier cause.
    mentioned = [path for path in run.refused.paths if os.path.basename(path) in printed]
    paths = (mentioned or list(run.refused.paths))[:_MOST_NAMED]

    refused = [*(f"a connection to {each}" for each in addresses), *(f"a write to {each}" for each in paths)]
    if len(addresses) < len(run.refused.addresses[:_MOST_NAMED]):
        refused.append("the look-up of a host's name")
        addresses.append("HOST:PORT")
    lines = []
    if addresses:
        lines.append(f"`services: {json.dumps(addresses)}`")
    if paths:
        lines.append(f"`writable: {json.dumps(list(dict.fromkeys(map(_to_open, paths))))}`")
    advice = f"if the data there is disposable, add {' and '.join(lines)} to the step on the base branch"
    return f"the sandbox refused {listed(refused, 2 * _MOST_NAMED)}; {advice}"


def _to_open(path: str) -> str:
    """Gives a file's folder, where a program may also make its journal or lock. The home folder is never suggested."""
    folder = os.path.dirname(path)
    return path if is_inside(os.path.realpath(os.path.expanduser("~")), folder.rstrip("/")) else folder
