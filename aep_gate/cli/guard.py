"""`aep-gate guard`

Claude Code lets a call go ahead when its hook fails with any status but 2, so every failure here is a 2.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aep_gate.git.layout import Layout
    from aep_gate.guard.policy import Policy

MAX_CALL_BYTES = 64 * 2**20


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
    from aep_gate.guard.calls import judge_call, read_call

    data = sys.stdin.buffer.read(MAX_CALL_BYTES + 1)
    if len(data) > MAX_CALL_BYTES:
        raise GateError(f"it is larger than {MAX_CALL_BYTES // 2**20} MiB")
    # Silence leaves the call to the user's own settings. An `allow` would skip their prompts.
    if reason := judge_call(read_call(data), _work_out_policy):
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        print(json.dumps({"hookSpecificOutput": decision}), flush=True)
    return 0


def _work_out_policy(layout: "Layout") -> "tuple[Policy, list[str]]":
    """This loads all of the gate, so it is called only when the kept policy is out of date."""
    from aep_gate.drive.permissions import policy_outside_a_step

    return policy_outside_a_step(layout)


if __name__ == "__main__":
    sys.exit(run())
