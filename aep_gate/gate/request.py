"""What the caller asks the gate to judge."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from aep_gate.runner.check_runner import Watcher, unwatched


@dataclass(frozen=True, slots=True)
class Request:
    base: str | None = None
    head: str | None = None
    staged: bool = False
    rules: str | None = None
    task: str | None = None
    branch: str | None = None
    """The name to bind a task by, where the caller knows it better than git does."""
    allows_a_conflict: bool = False
    """Whether a branch that does not merge is judged against the commit at which it left the base."""
    run: bool = True
    cache: bool = True
    junit: tuple[tuple[str, str], ...] = ()
    """Each a suite and a glob."""
    red_junit: tuple[str, ...] = ()
    base_junit: tuple[str, ...] = ()
    sarif: tuple[str, ...] = ()
    coverage: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    watcher: Watcher = unwatched

    @property
    def names_files(self) -> bool:
        return any((self.junit, self.red_junit, self.base_junit, self.sarif, self.coverage, self.evidence))
