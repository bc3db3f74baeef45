"""Step 2: collects what people have said, in signed records and on the forge, and hands it to the trust rules."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING

from aep_gate.documents.project import SIGNED
from aep_gate.documents.store import Store
from aep_gate.errors import GateError
from aep_gate.forge.protocol import BranchHistory, Forge
from aep_gate.gate.artifacts import content_digest
from aep_gate.gate.digest import digest_of, unsigned_tree
from aep_gate.gate.proposal import Proposal, as_of
from aep_gate.signing.signers import signs_as
from aep_gate.trust.admit import Content, Signature, admit
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.reviews import Decision, PullRequest, Unread, WhyUnread

if TYPE_CHECKING:
    from aep_gate.signing.records import Signed


def hear_people(proposal: Proposal, forge: Forge | None = None, also: "Sequence[Signed]" = ()) -> Admitted:
    """`also` are verified records that the branch does not hold yet."""
    signed = [*proposal.signatures.valid, *also]
    reviews = _reviews(proposal, forge) if forge else None
    content = Content()
    try:
        # Working the content out takes a diff of the whole change, so it is done only if somebody has spoken.
        if signed or (isinstance(reviews, PullRequest) and reviews.reviews):
            content = _content(proposal, signed, reviews)
    except GateError as error:
        if not isinstance(reviews, PullRequest):
            raise
        content = _content(proposal, signed, None)
        reviews = Unread(WhyUnread.NO_ANSWER, error.message, reviews.number)
    content = content._replace(writers=[email for message in proposal.messages for email in message.writers])
    signatures = [Signature(path, None, why) for path, why in proposal.signatures.invalid]
    signatures += [_signature(proposal, record, content) for record in signed]
    return admit(signatures, reviews, content, proposal.rules.who_is_who, proposal.signers.now)


def authors_of(proposal: Proposal) -> dict[str, str]:
    """Each e-mail address that wrote a part of the change, with one of its commits."""
    commits = proposal.commits
    return proposal.repository.authors(commits.base.commit, commits.head.commit, SIGNED)


def subjects_of(proposal: Proposal, head: str | None = None) -> list[str]:
    """Of the change's commits, as they were at `head`."""
    commits = proposal.commits
    return proposal.repository.subjects(commits.base.commit, head or commits.head.commit, SIGNED)


def _reviews(proposal: Proposal, forge: Forge) -> PullRequest | Unread | None:
    head = proposal.commits.head.commit
    history = BranchHistory(
        holds=lambda commit: proposal.repository.is_ancestor(commit, head),
        author_commits=lambda: authors_of(proposal).values(),
    )
    reviews = forge.pull_request(history)
    has_no_token = isinstance(reviews, Unread) and reviews.why is WhyUnread.NO_TOKEN
    # A push need not belong to any pull request, so a job for one may do without a token.
    return None if has_no_token and not forge.change.is_pull_request else reviews


def _content(proposal: Proposal, signed: "Sequence[Signed]", reviews: PullRequest | Unread | None) -> Content:
    digest = digest_of(proposal)
    is_attested = any(record.statement.type == "attestation" for record in signed)
    reviewed = _reviewed_digests(proposal, reviews, digest) if isinstance(reviews, PullRequest) else {}
    return Content(
        digest=digest,
        tree=unsigned_tree(proposal.repository, proposal.landed) if is_attested else "",
        author_emails=list(authors_of(proposal)) if signed else (),
        reviewed=reviewed,
        subjects={commit: subjects_of(proposal, commit) for commit in reviewed},
        artifacts=_artifact_digests(proposal, signed),
    )


def _reviewed_digests(proposal: Proposal, pull: PullRequest, current: str) -> Mapping[str, str]:
    digests = {proposal.commits.head.commit: current}
    for review in pull.reviews:
        is_wanted = review.decision is Decision.APPROVED and review.commit and review.commit not in digests
        if is_wanted and proposal.repository.obtain(review.commit):
            digests[review.commit] = digest_of(as_of(proposal, review.commit))
    return digests


def _artifact_digests(proposal: Proposal, signed: "Sequence[Signed]") -> Mapping[str, str]:
    names = [record.statement.artifact for record in signed if record.statement.type == "artifact-approval"]
    entries = Store.of(proposal.landed, proposal.rules.proposed).entries if names else {}
    return {name: content_digest(entries[name], proposal.landed) for name in names if name in entries}


def _signature(proposal: Proposal, record: "Signed", content: Content) -> Signature:
    # A key that may also sign under an author's address, by a wildcard or a second entry, is that author's.
    addresses = dict.fromkeys([*content.author_emails, *(email.lower() for email in content.author_emails)])
    is_an_authors = signs_as(record, proposal.signers, addresses) is not None
    return Signature(record.path, record.statement, "", sha256(record.payload).hexdigest(), is_an_authors)
