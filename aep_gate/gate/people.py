"""What people have said about the change: on the forge, and in signed records."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from aep_gate.documents.config import GateConfig
from aep_gate.documents.records import Approval, Producer, Record, Review, Reviewer, read_records
from aep_gate.documents.source import Source
from aep_gate.errors import GateError
from aep_gate.forge.protocol import BranchHistory, Forge
from aep_gate.gate import trust
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.trust import Person
from aep_gate.trust.fold import make
from aep_gate.trust.reviews import Decision, Unread, WhyUnread

if TYPE_CHECKING:
    from aep_gate.documents.statements import Waiver
    from aep_gate.signing.records import Signed


@dataclass
class People:
    approvers: list[Person] = field(default_factory=list)
    """Who approved this very change."""
    named: list[tuple[str, str]] = field(default_factory=list)
    """Each named approval, and who granted it."""
    artifacts: list[tuple[str, str, str]] = field(default_factory=list)
    """Each approval of an artifact: its id, its content's digest, and who."""
    objectors: list[str] = field(default_factory=list)
    waivers: "dict[str, Waiver]" = field(default_factory=dict)
    attested: list[Record] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """What was said and does not count, and why."""
    pull_request: int | None = None
    forge_fault: str = ""
    has_signers: bool = False

    def how_to_approve(self, options: str = "", by: str = "a person other than the author") -> str:
        on_forge = self.pull_request and not options
        if not on_forge and not self.has_signers:
            return "aep-gate check  # in CI, once the pull request is approved; the rules list no signers"
        return (
            f"gh pr review {self.pull_request} --approve" if on_forge else f"aep-gate approve{options}"
        ) + f"  # by {by}"

    def records(self, now: datetime) -> list[Record]:
        granted = [*(("change", person.name) for person in self.approvers), *self.named]
        found: list[Record] = [review_by(person.name, "change:this", "approved", now) for person in self.approvers]
        found += [review_by(name, "change:this", "changes_requested", now) for name in self.objectors]
        for approval, name in dict.fromkeys(granted):
            found.append(
                make(
                    Approval,
                    "approval",
                    _human(name),
                    now,
                    approval=approval,
                    approver=_human(name),
                    decision="granted",
                )
            )
        return found


def _human(name: str) -> Producer:
    return Producer.model_construct(producer="human", id=name)


def review_by(name: str, subject: str, disposition: str, now: datetime, version: str | None = None) -> Review:
    reviewer = Reviewer.model_construct(reviewer="human", id=name)
    return make(
        Review,
        "review",
        _human(name),
        now,
        subject=subject,
        reviewer=reviewer,
        disposition=disposition,
        reviewed_version=version,
    )


def people_settings(proposal: Proposal) -> GateConfig:
    """Who is who comes from the rules before the change, unless there were none that can be read."""
    usable = not proposal.is_adoption and proposal.trusted.config_is_readable
    return (proposal.trusted if usable else proposal.proposed).config


def hear_people(proposal: Proposal, forge: Forge | None, now: datetime) -> People:
    people = People(ignored=list(proposal.signatures.faults))
    config = people_settings(proposal)
    for record in proposal.signatures.valid:
        statement = record.statement
        if why := why_not_signer(proposal, record):
            people.ignored.append(f"{statement.signer} {why}")
        elif why := _hear_signed(people, record, proposal, config, now):
            people.ignored.append(f"the {statement.type} by {statement.signer} {why}")
    if forge:
        try:
            _hear_forge(people, forge, proposal, config)
        except GateError as error:
            people.forge_fault = error.message
    people.has_signers = bool(proposal.allowed_signers)
    people.approvers = list(dict.fromkeys(people.approvers))
    people.named += [
        (name, person.name) for person in people.approvers for name in trust.named_approvals(person.name, config)
    ]
    return people


def why_not_signer(proposal: Proposal, record: "Signed") -> str:
    from aep_gate.signing.signers import signs_as

    # A key that may also sign under an author's address, by a wildcard or a second entry, is that author's.
    addresses = dict.fromkeys(form for email in proposal.authors for form in (email, email.lower()))
    is_authors = signs_as(record, proposal.allowed_signers, addresses) is not None
    return trust.why_not_signer(record.statement.signer, is_authors, proposal.authors, people_settings(proposal))


def _hear_signed(people: People, record: "Signed", proposal: Proposal, config: GateConfig, now: datetime) -> str:
    """Adds what a record says, or gives the reason why it does not count."""
    statement = record.statement
    if statement.type == "artifact-approval":
        people.artifacts.append((statement.artifact, statement.digest, statement.signer))
    elif statement.type == "attestation":
        if statement.tree != proposal.unsigned_tree(proposal.landed):
            return "was given for a different tree than the one that would land"
        try:
            records = read_records(Source(record.path, statement.records.encode()), now)
        except GateError as error:
            return f"cannot be read: {error.message.partition(chr(10))[0]}"
        people.attested += filter(None, (trust.as_observed(each, statement.verifier) for each in records))
    elif why := trust.why_stale(statement.digest, proposal.digest):
        return why
    elif statement.type == "waiver":
        if why := trust.why_ended(statement.expires, now):
            return why
        people.waivers[statement.waives] = statement
    elif statement.approval:
        if why := trust.why_not_approver(statement.signer, statement.approval, config):
            return f"does not count: the signer {why}"
        people.named.append((statement.approval, statement.signer))
    else:
        people.approvers.append(Person(statement.signer, may_repair=True))
    return ""


def _hear_forge(people: People, forge: Forge, proposal: Proposal, config: GateConfig) -> None:
    repository, head = proposal.repository, proposal.commits.head.commit
    history = BranchHistory(lambda commit: repository.is_ancestor(commit, head), lambda: proposal.authors.values())
    pull = forge.pull_request(history)
    if pull is None:
        return
    people.pull_request = pull.number
    if isinstance(pull, Unread):
        # A push need not belong to any pull request, so a job for one may do without a token.
        if pull.why is WhyUnread.NO_TOKEN and not forge.change.is_pull_request:
            people.ignored.append(pull.detail)
        else:
            people.forge_fault = pull.detail
        return

    @cache
    def why_stale(commit: str) -> str:
        if not commit:
            return "was given before a force push or a change of base, for content that GitHub no longer names"
        if commit != head and not repository.obtain(commit):
            return f"was given for commit {commit[:12]}, which could not be fetched"
        return "" if commit == head else trust.why_stale(proposal.as_of(commit).digest, proposal.digest)

    for review in pull.reviews:
        login, approves = review.reviewer.login, review.decision is Decision.APPROVED
        why = trust.why_no_say(login, review.reviewer.is_bot, review.permission, config)
        if why := why or (trust.why_not_reviewer(login, pull.authors) if approves else ""):
            people.ignored.append(f"{login} {why}")
        elif not approves:
            people.objectors.append(login)
        elif why := why_stale(review.commit):
            people.ignored.append(f"the approval by {login} {why}")
        else:
            people.approvers.append(Person(login, may_repair=review.permission == "admin"))
