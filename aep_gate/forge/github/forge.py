"""A GitHub Actions job, as a forge."""

from functools import cached_property, partial

from aep_gate.forge.change import Occasion, ProposedChange
from aep_gate.forge.github.api import Api
from aep_gate.forge.github.environment import Job
from aep_gate.forge.github.event import read_event, trunk_of
from aep_gate.forge.github.publish import GitHubPublisher
from aep_gate.forge.protocol import BranchHistory, ForgeError
from aep_gate.trust.reviews import PullRequest, Unread, WhyUnread


class GitHub:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._event = read_event(job)
        self._api = Api(job)
        self._range_error: ForgeError | None = None
        self.default_branch = self._event.default_branch
        self.access = job.access
        self.privileged_event = job.event_name if self._event.is_privileged else ""

    @cached_property
    def publisher(self) -> GitHubPublisher:
        return GitHubPublisher(self._job, self._event._replace(change=self.change), self._api)

    @cached_property
    def change(self) -> ProposedChange:
        """What the event says, with what only the API knows."""
        change, number = self._event.change, self._event.number
        if not number:
            return change
        try:
            if change.occasion is Occasion.MERGE_QUEUE:
                return self._with_its_own_head(change, number)
            if change.base_branch != self.default_branch and not change.trunk:
                return self._with_its_trunk(change, number)
        except ForgeError as error:
            self._range_error = error
        return change

    def _with_its_own_head(self, change: ProposedChange, number: int) -> ProposedChange:
        """A merge queue may squash the commits, so trailers and the branch's name come from the pull request."""
        with self._api.asking():
            head = self._api.pull(number)["head"]
            return change._replace(head=head["sha"], head_branch=head.get("ref", ""))

    def _with_its_trunk(self, change: ProposedChange, number: int) -> ProposedChange:
        """A pull request joins its stack only after it is opened, so the first event does not name the stack."""
        with self._api.asking():
            pull = self._api.pull(number)
            return change._replace(trunk=trunk_of(pull)) if pull["base"]["ref"] == change.base_branch else change

    def pull_request(self, history: BranchHistory) -> PullRequest | Unread | None:
        event = self._event
        if self.change.occasion is Occasion.CHECKOUT:
            return None
        if self._job.lacks:
            detail = f"reviews were not read, because the job has no {self._job.lacks}"
            return Unread(WhyUnread.NO_TOKEN, detail, event.number)
        # A range that was found without the API's answer may be the wrong one, and must not pass.
        if self._range_error:
            return Unread(WhyUnread.NO_ANSWER, self._range_error.message, event.number)
        from aep_gate.forge.github import reviews

        number = event.number
        try:
            with self._api.asking() as client:
                number = number or reviews.pull_request_for(client, event.commit)
                if number:
                    return reviews.read_pull_request(client, number, partial(self._api.pull, number), history)
        except ForgeError as error:
            return Unread(WhyUnread.NO_ANSWER, error.message, number)
        if event.change.is_pull_request:
            return Unread(WhyUnread.NOT_IDENTIFIED, "reviews were not read, because the event names no pull request")
        return None
