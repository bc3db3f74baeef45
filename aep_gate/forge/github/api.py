"""The job's way to GitHub's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aep_gate.forge.github.environment import Job
from aep_gate.forge.github.event import BAD_SHAPE
from aep_gate.forge.protocol import ForgeError

if TYPE_CHECKING:
    from aep_gate.forge.github.client import Client


class Api:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._pulls: dict[int, Any] = {}

    @cached_property
    def _client(self) -> "Client":
        if self._job.lacks:
            raise ForgeError(f"the job has no {self._job.lacks}")
        from aep_gate.forge.github.client import Client

        return Client(self._job.api_url, self._job.repository, self._job.token)

    @contextmanager
    def asking(self) -> Iterator["Client"]:
        """Whatever goes wrong inside, from a missing token to an answer of an unknown shape, is a `ForgeError`."""
        try:
            yield self._client
        except BAD_SHAPE as error:
            raise ForgeError(f"GitHub's answer has an unknown shape: {error!r}") from None

    def pull(self, number: int) -> Any:
        """The pull request, asked for once."""
        if number not in self._pulls:
            self._pulls[number] = self._client.request("GET", f"pulls/{number}")
        return self._pulls[number]
