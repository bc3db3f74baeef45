"""Seatbelt, the sandbox of macOS, through `sandbox-exec`."""

import json
import os
import re
import subprocess
from collections.abc import Iterable

from aep_gate.sandbox.protocol import Enclosure, UnavailableError
from aep_gate.sandbox.values import Duties, Policy, host_and_port

_PROGRAM = "/usr/bin/sandbox-exec"
_LIST_SOCKETS = ("/usr/sbin/netstat", "-an")
_DEVICES = '(regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|stdout|stderr|dtracehelper)$")'
_NAME_SERVER = "/private/var/run/mDNSResponder"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Seatbelt:
    name = "seatbelt"

    def enclose(self, policy: Policy) -> Enclosure:
        if not os.path.exists(_PROGRAM):
            raise UnavailableError("`sandbox-exec` is not installed")
        listing = subprocess.run(_LIST_SOCKETS, capture_output=True, text=True, errors="replace").stdout
        return Enclosure((), Duties(prefix=[_PROGRAM, "-p", profile(policy, ports_in_use(listing))]))


def ports_in_use(listing: str) -> list[int]:
    """Reads the ports on which a server waits from what `netstat -an` prints."""
    ports = re.findall(r"(?m)^(?:tcp|udp)\S* +\d+ +\d+ +\S+\.(\d+) +\*\.\*", listing)
    return sorted(set(map(int, ports)))


def profile(policy: Policy, taken_ports: Iterable[int]) -> str:
    """Writes the policy in Seatbelt's language, in which the last rule that matches decides.

    A rule cannot say "a server that the job started", so loopback is open apart from the ports that were taken before.
    """
    folders = " ".join(f"(subpath {_quoted(path)})" for path in (*policy.own, *policy.writable))
    rules = [
        "(version 1)",
        "(allow default)",
        "(deny file-write* appleevent-send lsopen signal network-outbound)",
        "(allow signal (target same-sandbox))",
        f"(allow file-write* {_DEVICES} {folders})",
        f'(allow network-outbound {folders} (remote ip "localhost:*"))',
    ]
    rules += [f'(deny network-outbound (remote ip "localhost:{port}"))' for port in taken_ports]
    rules += [f"(allow network-outbound {_filter_for(service)})" for service in policy.services]
    return "\n".join(rules)


def _filter_for(service: str) -> str:
    if service.startswith("/"):
        return f"(literal {_quoted(os.path.realpath(service))})"
    host, port = host_and_port(service)
    if host in _LOOPBACK:
        return f'(remote ip "localhost:{port}")'
    # Seatbelt takes no host but `localhost` and `*`.
    return f'(remote ip "*:{port}") (literal "{_NAME_SERVER}")'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
