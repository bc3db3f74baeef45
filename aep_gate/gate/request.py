"""What the caller asks the gate to judge."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from aep_gate.runner.steps import Watcher, unwatched


@dataclass(frozen=True, slots=True)
class Request:
    base: str | None = None
    head: str | None = None
    staged: bool = False
    rules: str | None = None
    task: str | None = None
    work_tree: bool = False
    """Whether the tip is the files as they are, committed or not."""
    branch: str | None = None
    """The name to bind a task by, where the caller knows it better than git does."""
    allows_a_conflict: bool = False
    """Whether a branch that does not merge is judged against the commit at which it left the base."""
    run: bool = True
    runs_proofs: bool = True
    """Whether to plant faults and run the base's tests. Without them, only a failure is certain."""
    cache: bool = True
    may_run_in_place: bool = True
    """Whether the checks may run in the user's work tree when it is the tree that would land."""
    junit: tuple[tuple[str, str], ...] = ()
    """Each a suite and a glob."""
    red_junit: tuple[str, ...] = ()
    base_junit: tuple[str, ...] = ()
    old_junit: tuple[str, ...] = ()
    base_sarif: tuple[str, ...] = ()
    sarif: tuple[str, ...] = ()
    coverage: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    watcher: Watcher = unwatched

    @property
    def names_files(self) -> bool:
        of_other_trees = (self.red_junit, self.base_junit, self.old_junit, self.base_sarif)
        return any((self.junit, self.sarif, self.coverage, self.evidence, *of_other_trees))
