"""One run of the Action: what it publishes, when, and under which name.

A green status must never outlive the verdict that earned it. So the status turns `pending` before anything is judged,
and ends as `error` if there is no verdict. A job that cannot write it fails.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from aep_gate.errors import GateError, ReportError
from aep_gate.forge.change import Occasion
from aep_gate.forge.protocol import Forge, ForgeError, State
from aep_gate.gate.commit_range import configured_base
from aep_gate.gate.judge import judge
from aep_gate.gate.request import Request
from aep_gate.git.repository import Repository
from aep_gate.report import escape, machine, markdown, outline
from aep_gate.report.public import without_step_output
from aep_gate.verdict import Verdict

_MESSAGE_LIMIT = 5000


@dataclass(frozen=True, slots=True)
class Settings:
    status: bool
    status_name: str
    comment: bool
    report_only: bool
    pending_name: str = ""
    """The status that the Action's first step marked pending, before the gate was installed."""


class Job:
    def __init__(self, forge: Forge, settings: Settings) -> None:
        self._forge = forge
        self._settings = settings
        self._status_names: list[str] = []
        self.warnings: list[str] = []
        """Writes that failed, and that leave nothing wrong on the forge."""
        self.status_error: GateError | None = None
        """Set if a write failed that may leave an earlier status standing."""

    @cached_property
    def _repository(self) -> Repository:
        return Repository()

    @contextmanager
    def under_way(self) -> Iterator[None]:
        """Everything that can fail belongs inside this."""
        try:
            self._name_the_status()
            self._set_status(State.PENDING, "Judging the change")
            yield
        except GateError as error:
            # The complaint about a report may quote it, and a report may hold a secret.
            is_quoting = isinstance(error, ReportError)
            self._set_status(State.ERROR, "A report cannot be read; see the job's log" if is_quoting else error.message)
            self._publish_no_verdict(error)
            raise
        except BaseException as error:
            # Only the type is published, since the text of an unforeseen error could hold anything.
            self._set_status(State.ERROR, f"The gate stopped with {type(error).__name__}; see the job's log")
            raise

    def judge(self, request: Request) -> Verdict:
        return judge(self._repository, request, self._forge)

    def publish(self, verdict: Verdict) -> None:
        publisher = self._forge.publisher
        if not publisher:
            return
        publisher.write_summary(markdown.render_markdown(verdict))
        report = publisher.keep_report(machine.render_json(verdict))
        complete = str(verdict.complete).lower()
        publisher.write_outputs(
            {"complete": complete, "state": verdict.state, "task": verdict.task_id, "report": report}
        )
        _, headline = outline.headline(verdict)
        self._set_status(State.SUCCESS if verdict.complete else State.FAILURE, headline)
        if self._settings.comment and self._forge.change.occasion is Occasion.PULL_REQUEST:
            public = without_step_output(verdict, lambda texts: self._in_the_repository(verdict, texts))
            try:
                publisher.keep_comment(markdown.render_markdown(public, markdown.COMMENT_LIMIT))
            except ForgeError as error:
                self.warnings.append(f"could not write the comment: {error.message}")

    def _in_the_repository(self, verdict: Verdict, texts: Collection[str]) -> set[str]:
        """The paths and words that anyone who can read the pull request can read already."""
        found: set[str] = set()
        for commit in (verdict.head, verdict.base_commit):
            found.update(filter(self._repository.snapshot(commit).is_file, texts))
            found.update(*self._repository.search(commit, set(texts) - found).values())
        return found

    def _publish_no_verdict(self, error: GateError) -> None:
        if publisher := self._forge.publisher:
            message, hint = escape.markdown(error.message[:_MESSAGE_LIMIT]), escape.markdown(error.hint)
            publisher.write_summary(f"### ✗ Cannot judge\n\n{message}\n\n{hint}")
            publisher.write_outputs({"complete": "false", "state": "", "task": "", "report": ""})

    def _name_the_status(self) -> None:
        """A status belongs to a commit, so one earned against another base must not have the required name."""
        settings, change = self._settings, self._forge.change
        if not settings.status or settings.report_only or change.occasion is Occasion.CHECKOUT:
            return
        usual = settings.status_name
        if change.occasion is Occasion.PUSH:
            self._status_names = [f"{usual} (push)"]
            return
        name = usual
        if self._forge.default_branch not in ("", change.lands_on):
            of_its_branch = f"{usual} ({change.lands_on})"
            # If the settings cannot be read, either name may be the required one, and both get the error.
            self._status_names = [of_its_branch, usual]
            if change.lands_on != configured_base(self._repository, self._forge):
                name = of_its_branch
        self._status_names = [name]
        # The first step knows less, and may have used the base's name. That status would stay pending for good.
        of_its_base = f"{usual} ({change.base_branch})"
        if settings.pending_name == of_its_base and name != of_its_base:
            self._status_names.insert(0, of_its_base)

    def _set_status(self, state: State, description: str) -> None:
        publisher = self._forge.publisher
        if not publisher:
            return
        for name in self._status_names:
            try:
                publisher.set_status(name, state, description)
            except ForgeError as error:
                message = f"could not set the commit status: {error.message}"
                if publisher.is_read_only:
                    self.warnings.append(message)
                else:
                    hint = "give the job `statuses: write` and re-run it, or set the input `status` to false"
                    self.status_error = GateError(message, error.hint or hint)
