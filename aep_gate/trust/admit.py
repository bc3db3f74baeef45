"""The trust rules for what people say. `engine_input.py` has those for what programs say.

Invariants:

1. A record's standing comes from where the gate got it. What a record says about its own producer is replaced.
2. Anything that the branch holds is claimed and counts for nothing, unless it is a signed record that verifies
   against the signers of the rules, and not against the branch's own.
3. Only the forge and a signature speak for a person. No step, report or attested file can.
4. Only git says what changed. No record can.
5. A person's approval counts for what they saw: one digest and no other, and no prefix that was added later.
6. An author is not a reviewer of their own change, unless the rules list them under `self_approval` and they sign.
   Bots, listed agents and accounts without write access are never reviewers, and never objectors.
7. An objection stands until its author withdraws it, whatever is pushed.
8. The branch's own rules judge it only when there were none before, or when an administrator or an existing signer
   approved this very change.
9. A waiver is a signer's, names one thing, covers one digest, and ends.
10. Reviews that could not be read are unknown, and unknown blocks.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.config import GateConfig
from aep_gate.documents.prefixes import declared_kind
from aep_gate.documents.records import Record
from aep_gate.documents.source import Source
from aep_gate.errors import GateError
from aep_gate.trust.admitted import Admitted, ArtifactGrant, Counted, Grant, Person, Reason, Refusal
from aep_gate.trust.observation import as_observed
from aep_gate.trust.reviews import Decision, PullRequest, Review, Unread

if TYPE_CHECKING:
    from aep_gate.documents.statements import Attestation, Statement, Waiver

_AN_AGENTS_NAME = re.compile(
    r"(?i).*\[bot\](@.*)?|([0-9]+\+)?copilot(@users\.noreply\.github\.com)?"
    r"|noreply@anthropic\.com|cursoragent@cursor\.com|(codex|noreply)@openai\.com"
)
_WRITERS = ("admin", "maintain", "write")


class Signature(NamedTuple):
    """A file that the branch adds among the signed records, and what `ssh-keygen` says of it."""

    path: str
    statement: "Statement | None"
    """None unless the file can be read, and verifies against the signers of the rules."""
    objection: str = ""
    """Why it does not verify."""
    key: str = ""
    """A digest of what was signed."""
    key_is_an_authors: bool = False
    """Whether the same key may also sign under the address of one of the change's authors."""


class Content(NamedTuple):
    """What is being judged."""

    digest: str = ""
    tree: str = ""
    """The id of the tree that would land, without its signed records."""
    author_emails: Sequence[str] = ()
    writers: Sequence[str] = ()
    """The addresses of the authors and co-authors of all its commits."""
    reviewed: Mapping[str, str] = {}
    """The digest that the change had at each commit that was reviewed, if that commit could be fetched."""
    subjects: Mapping[str, Sequence[str]] = {}
    """Those that the change's commits had, at each of the same commits."""
    artifacts: Mapping[str, str] = {}
    """The digest of each artifact for which there is a signed approval."""


@dataclass
class _Heard:
    approvers: list[Person] = field(default_factory=list)
    grants: list[Grant] = field(default_factory=list)
    artifact_grants: list[ArtifactGrant] = field(default_factory=list)
    objectors: list[str] = field(default_factory=list)
    waivers: "dict[str, Waiver]" = field(default_factory=dict)
    attested: list[Record] = field(default_factory=list)
    counted: list[Counted] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def admit(
    signatures: Sequence[Signature],
    reviews: PullRequest | Unread | None,
    content: Content,
    settings: GateConfig,
    now: datetime,
) -> Admitted:
    heard = _Heard()
    for signature in signatures:
        if refusal := _hear_signature(heard, signature, content, settings, now):
            heard.refusals.append(refusal)
    if isinstance(reviews, PullRequest):
        for review in reviews.reviews:
            if refusal := _hear_review(heard, review, reviews, content, settings):
                heard.refusals.append(refusal)
    approvers = tuple(dict.fromkeys(heard.approvers))
    for approval, listed in settings.approvers.items():
        heard.grants += [Grant(approval, person.name) for person in approvers if is_listed(person.name, listed)]
    return Admitted(
        approvers=approvers,
        grants=tuple(dict.fromkeys(heard.grants)),
        artifact_grants=tuple(heard.artifact_grants),
        objectors=tuple(heard.objectors),
        waivers=heard.waivers,
        attested=tuple(heard.attested),
        counted=tuple(heard.counted),
        refusals=tuple(heard.refusals),
        pull_request=reviews.number if reviews else None,
        is_by_an_agent=_is_by_an_agent(reviews, content.writers, settings),
        title=reviews.title if isinstance(reviews, PullRequest) else "",
        unread=reviews if isinstance(reviews, Unread) else None,
    )


def is_listed(name: str, names: Iterable[str]) -> bool:
    return name.casefold() in (other.removeprefix("@").casefold() for other in names)


def _is_by_an_agent(reviews: PullRequest | Unread | None, emails: Sequence[str], settings: GateConfig) -> bool:
    names = list(emails)
    if isinstance(reviews, PullRequest):
        if reviews.opener and reviews.opener.is_bot:
            return True
        names += reviews.authors
    return any(_AN_AGENTS_NAME.fullmatch(name) or is_listed(name, settings.agents) for name in names)


def judges_itself(admitted: Admitted, *, had_rules: bool, changes_rules: bool) -> bool:
    return not had_rules or (changes_rules and bool(admitted.may_repair))


def _hear_signature(
    heard: _Heard, signature: Signature, content: Content, settings: GateConfig, now: datetime
) -> Refusal | None:
    statement = signature.statement
    if statement is None:
        return Refusal(signature.path, Reason.NOT_VERIFIED, f": {signature.objection}")
    signer = statement.signer
    if reason := _why_not_a_signer(signer, signature.key_is_an_authors, content, settings):
        return Refusal(signer, reason)
    subject = f"the {statement.type} by {signer}"

    def count(words: str) -> None:
        heard.counted.append(Counted(signature.key, f"{words} by {signer}", statement.type != "attestation"))

    if statement.type == "artifact-approval":
        # One for earlier content is no mistake: the artifact's own row asks for a new approval.
        if content.artifacts.get(statement.artifact) == statement.digest:
            heard.artifact_grants.append(ArtifactGrant(statement.artifact, statement.digest, signer))
            count(f"approval of {statement.artifact}")
    elif statement.type == "attestation":
        if statement.tree != content.tree:
            return Refusal(subject, Reason.OTHER_TREE)
        try:
            heard.attested += _attested_records(signature.path, statement, now)
        except GateError as error:
            return Refusal(subject, Reason.UNREADABLE, f": {error.message.splitlines()[0]}")
        count(f"attestation for {statement.verifier}")
    elif statement.digest != content.digest:
        return Refusal(subject, Reason.OTHER_CONTENT)
    elif statement.type == "waiver":
        if now >= statement.expires.time:
            return Refusal(subject, Reason.EXPIRED, f" on {statement.expires}")
        heard.waivers[statement.waives] = statement
        count(f"waiver of {statement.waives}")
    elif statement.approval:
        # An approval with no list of approvers may be signed by any signer.
        if not is_listed(signer, settings.approvers.get(statement.approval, [signer])):
            return Refusal(subject, Reason.NOT_AN_APPROVER, f" for {statement.approval}")
        heard.grants.append(Grant(statement.approval, signer))
        count(f"approval {statement.approval}")
    else:
        heard.approvers.append(Person(signer, may_repair=True, saw_declared=statement.declared or ""))
        count("approval of the change")
    return None


def _why_not_a_signer(signer: str, key_is_an_authors: bool, content: Content, settings: GateConfig) -> Reason | None:
    if is_listed(signer, settings.agents):
        return Reason.AN_AGENT
    user_names = [email.partition("@")[0] for email in content.author_emails]
    is_an_author = key_is_an_authors or is_listed(signer, [*content.author_emails, *user_names])
    if is_an_author and not is_listed(signer, settings.self_approval):
        return Reason.AN_AUTHOR_WHO_SIGNS
    return None


def _attested_records(path: str, statement: "Attestation", now: datetime) -> list[Record]:
    from aep_gate.documents.record_files import read_records

    written = read_records(Source(path, statement.records.encode()), now)
    observed = [as_observed(record, statement.verifier) for record in written]
    return [record for record in observed if record]


def _hear_review(
    heard: _Heard, review: Review, pull: PullRequest, content: Content, settings: GateConfig
) -> Refusal | None:
    login = review.reviewer.login
    if review.reviewer.is_bot:
        return Refusal(login, Reason.A_BOT)
    if is_listed(login, settings.agents):
        return Refusal(login, Reason.AN_AGENT)
    if review.permission not in _WRITERS:
        return Refusal(login, Reason.NO_WRITE_ACCESS)
    if review.decision is Decision.CHANGES_REQUESTED:
        heard.objectors.append(login)
        return None
    if is_listed(login, pull.authors):
        return Refusal(login, Reason.AN_AUTHOR)
    subject = f"the approval by {login}"
    if not review.commit:
        return Refusal(subject, Reason.CONTENT_NOT_NAMED)
    if review.commit not in content.reviewed:
        return Refusal(subject, Reason.CONTENT_NOT_FETCHED, f": {review.commit[:12]}")
    if content.reviewed[review.commit] != content.digest:
        return Refusal(subject, Reason.OTHER_CONTENT)
    declared = declared_kind(review.title, content.subjects.get(review.commit, ()))
    heard.approvers.append(Person(login, may_repair=review.permission == "admin", saw_declared=declared))
    return None
