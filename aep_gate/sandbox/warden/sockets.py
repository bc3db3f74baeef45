"""Lets a job reach the servers that it started and the step's services, and no other."""

import errno
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from aep_gate.paths import is_inside
from aep_gate.sandbox.values import Duties, Policy, host_and_port

_NAME_SERVER_PORT = 53
_LISTENING = "0A"
_MOST_REFUSALS = 200
_UNSPECIFIED = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_HARMLESS_FAMILIES = ("AF_UNSPEC", "AF_NETLINK")


def unix_path(address: bytes) -> str:
    """Gives the file that a socket address names. Empty for any other kind of address."""
    is_unix = struct.unpack_from("=H", address)[0] == socket.AF_UNIX
    return os.fsdecode(address[2:].partition(b"\0")[0]) if is_unix else ""


class Sockets:
    def __init__(self, policy: Policy, duties: Duties) -> None:
        self._folders = [*policy.own, *policy.writable]
        self._shared = duties.shared
        self._files = [service for service in policy.services if service.startswith("/")]
        self._servers = [host_and_port(service) for service in policy.services if service not in self._files]
        self._own: set[str] = set()
        """The inodes of the sockets that the job has bound."""
        self._allowed: set[tuple[str, str, int]] = set()
        self.refused: list[str] = []

    def begin(self) -> None:
        self._allowed = set()
        self.refused = []
        self._own = set()

    def note_own(self, descriptor: str) -> None:
        self._own.add(os.readlink(descriptor).removeprefix("socket:[").removesuffix("]"))

    def judge_file(self, path: str) -> int:
        """Gives the error for connecting to a Unix socket at a path, or 0 if that may be done."""
        real = os.path.realpath(path)
        if is_inside(real, *self._folders) or real in map(os.path.realpath, self._files):
            return 0
        if is_inside(real, *self._shared) and self._owns_all(_unix_sockets_named(path)):
            return 0
        # A sandbox may hide the socket, so the attempt is noted even if it is not there.
        return self._refuse(path, errno.ECONNREFUSED if os.path.exists(real) else errno.ENOENT)

    def judge(self, address: bytes, descriptor: str) -> int:
        """Gives the error for reaching any other address through a socket, or 0 if that may be done."""
        (family,) = struct.unpack_from("=H", address)
        if family == socket.AF_UNIX:
            name = os.fsdecode(address[2:].replace(b"\0", b"@"))
            return 0 if self._owns_all(_unix_sockets_named(name)) else errno.ECONNREFUSED
        if family not in (socket.AF_INET, socket.AF_INET6):
            return 0 if socket.AddressFamily(family).name in _HARMLESS_FAMILIES else errno.EACCES
        host, port = _host_in(address, family), struct.unpack_from("!H", address, 2)[0]
        protocol = os.getxattr(descriptor, "system.sockprotoname")[:3].decode().lower()
        if (protocol, host, port) in self._allowed:
            return 0
        shown = f"localhost:{port}" if _is_loopback(host) else f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        if self._is_a_service(host, port) or self._is_harmless(protocol, host, port):
            self._allowed.add((protocol, host, port))
            # A test may have asked for its own server before that was up.
            self.refused = [each for each in self.refused if each != shown]
            return 0
        error = errno.ECONNREFUSED if _is_local(host) else errno.ENETUNREACH
        # To choose between a name's addresses, programs connect a UDP socket to each and send nothing.
        return self._refuse(shown, error) if protocol == "tcp" or port == _NAME_SERVER_PORT else error

    def _refuse(self, shown: str, error: int) -> int:
        if shown not in self.refused and len(self.refused) < _MOST_REFUSALS:
            self.refused.append(shown)
        return error

    def _is_a_service(self, host: str, port: int) -> bool:
        if port == _NAME_SERVER_PORT and host in _name_servers():
            return any(not _is_loopback(name) for name, _ in self._servers)
        for name, its_port in self._servers:
            if its_port == port and any(_is_the_same_host(host, each) for each in _addresses_of(name)):
                return True
        return False

    def _is_harmless(self, protocol: str, host: str, port: int) -> bool:
        """Says whether only the job itself waits at an address. A datagram that nobody waits for is harmless too."""
        if protocol not in ("tcp", "udp") or not _is_local(host):
            return False
        waiting = list(_sockets_waiting_on(protocol, port))
        return self._owns_all(waiting) or (protocol == "udp" and not waiting and port != _NAME_SERVER_PORT)

    def _owns_all(self, inodes: list[str]) -> bool:
        return bool(inodes) and self._own.issuperset(inodes)


def _host_in(address: bytes, family: int) -> str:
    packed = address[4:8] if family == socket.AF_INET else address[8:24]
    host = socket.inet_ntop(family, packed).removeprefix("::ffff:")
    return _UNSPECIFIED.get(host, host)


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


def _is_the_same_host(one: str, other: str) -> bool:
    return one == other or {one, other} <= {"127.0.0.1", "::1"}


def _is_local(host: str) -> bool:
    """Says whether an address is one of this machine's, which are those that a socket can be bound to."""
    if _is_loopback(host):
        return True
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        # A socket can also be bound to a broadcast or a multicast address, but does not then send from it.
        probe.bind((host, 0))
        probe.connect((host, _NAME_SERVER_PORT))
        return bool(probe.getsockname()[0] == host)
    return False


def _addresses_of(name: str) -> set[str]:
    with suppress(OSError):
        found = {str(each[4][0]) for each in socket.getaddrinfo(name, None)}
        return {_UNSPECIFIED.get(host, host) for host in found}
    return set()


def _name_servers() -> list[str]:
    return [fields[1] for fields in _rows("/etc/resolv.conf") if len(fields) > 1 and fields[0] == "nameserver"]


def _sockets_waiting_on(protocol: str, port: int) -> Iterator[str]:
    for table in (f"/proc/net/{protocol}", f"/proc/net/{protocol}6"):
        for fields in _rows(table):
            if fields[1].endswith(f":{port:04X}") and (protocol == "udp" or fields[3] == _LISTENING):
                yield fields[9]


def _unix_sockets_named(name: str) -> list[str]:
    """Finds the sockets that wait under a name. The table also lists their connections, in the state 03."""
    return [fields[6] for fields in _rows("/proc/net/unix") if " ".join(fields[7:]) == name and fields[5] != "03"]


def _rows(path: str) -> list[list[str]]:
    with suppress(FileNotFoundError), open(path, errors="surrogateescape") as file:
        return [line.split() for line in file]
    return []
