"""`aep-gate hook stop`

Status 2 sends most agents back, and Gemini CLI takes any above 1 that way. So a failure here never exits with one,
and that is why the options are not left to argparse.
"""

import json
import sys
import time

from aep_gate.agents import protocols
from aep_gate.agents.answers import Answer, not_judged
from aep_gate.agents.stop import Clock, answer_stop
from aep_gate.errors import GateError

MAX_INPUT_BYTES = 64 * 2**20
_USAGE = f"write `aep-gate hook stop [--agent {'|'.join(protocols.AGENTS)}] [--time-limit SECONDS]`"


def run(words: list[str]) -> int:
    """`words` are those after `hook stop`."""
    started = time.monotonic()
    protocol = protocols.CLAUDE
    try:
        named, limit = _options(words)
        protocol = protocols.AGENTS.get(named, protocol)
        stop = protocols.read_stop(protocols.read_fields(_input()), named)
        protocol = stop.protocol
        answer = answer_stop(stop, Clock(started, limit or protocol.default_seconds))
    except KeyboardInterrupt:
        print("aep-gate: interrupted", file=sys.stderr)
        return 1
    except Exception as error:
        answer = not_judged(error)
    _print(answer, protocol)
    return 0


def _options(words: list[str]) -> tuple[str, int]:
    """The agent's name and the time limit. Each is empty if it is not given."""
    values = {"--agent": "", "--time-limit": "0"}
    parts = [part for word in words for part in word.split("=", 1)]
    if len(parts) % 2 or not set(parts[::2]) <= set(values):
        raise GateError(f"the hook's options are wrong: {' '.join(words)}", _USAGE)
    values.update(zip(parts[::2], parts[1::2], strict=True))
    named, limit = values["--agent"], values["--time-limit"]
    if named and named not in protocols.AGENTS:
        raise GateError(f"no agent is named `{named}`", _USAGE)
    if not limit.isdecimal():
        raise GateError(f"the time limit `{limit}` is not a whole number of seconds", _USAGE)
    return named, int(limit)


def _input() -> bytes:
    # A person who tries the command in a terminal gets an explanation, and not a wait.
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise GateError(f"standard input is larger than {MAX_INPUT_BYTES // 2**20} MiB")
    return data


def _print(answer: Answer, protocol: protocols.Protocol) -> None:
    output = None
    if answer.to_the_user:
        print(answer.to_the_user, file=sys.stderr)
        output = protocol.tell_the_user(answer.to_the_user)
    if answer.to_the_agent:
        output = protocol.send_back(answer.to_the_agent)
    if output:
        print(json.dumps(output))
