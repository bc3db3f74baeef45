"""`aep-gate guard`

Claude Code lets a call go ahead when its hook fails with any status but 2, so every failure here is a 2.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aep_gate.git.layout import Layout
    from aep_gate.guard.policy import Policy

MAX_CALL_BYTES = 64 * 2**20
_SECONDS_TO_CLEAN_UP = 5


def add_arguments(_parser: object) -> None:
    """It takes none: the call comes on standard input."""


def run(_arguments: object = None) -> int:
    try:
        return _answer()
    except BaseException as error:
        cause = f"{error}; {error.hint}".removesuffix("; ") if hasattr(error, "hint") else repr(error)
        # As ASCII, the message can be printed whatever the call held and whatever the locale is.
        shown = ascii(cause)[1:-1][:2000]
        print(f"aep-gate: the call is refused, because it cannot be judged: {shown}", file=sys.stderr)
        return 2


def _answer() -> int:
    import json

    from aep_gate.errors import GateError
    from aep_gate.guard.calls import calls_in, judge_call, read_message
    from aep_gate.guard.dialects import denial

    data = sys.stdin.buffer.read(MAX_CALL_BYTES + 1)
    if len(data) > MAX_CALL_BYTES:
        raise GateError(f"it is larger than {MAX_CALL_BYTES // 2**20} MiB")
    message = read_message(data)
    for call in calls_in(message):
        if reason := judge_call(call, _work_out_policy):
            print(json.dumps(denial(message, reason)), flush=True)
            break
    # Silence leaves the call to the user's own settings. An `allow` would skip their prompts.
    return 0


def _work_out_policy(layout: "Layout") -> "tuple[Policy, list[str]]":
    """This loads all of the gate, so it is called only when the kept policy is out of date."""
    from aep_gate.drive.permissions import policy_outside_a_step
    from aep_gate.errors import GateError
    from aep_gate.guard.policy import SECONDS_FOR_A_CALL
    from aep_gate.runner.deadline import OutOfTime, time_limit

    # Copilot, Cursor and older versions of Claude Code let a call through if they have to stop its hook.
    seconds = SECONDS_FOR_A_CALL - 2 * _SECONDS_TO_CLEAN_UP
    try:
        with time_limit(seconds, _SECONDS_TO_CLEAN_UP):
            return policy_outside_a_step(layout)
    except OutOfTime:
        raise GateError(f"the rules and the branch were not read within {seconds} s", "see `aep-gate doctor`") from None


if __name__ == "__main__":
    sys.exit(run())
