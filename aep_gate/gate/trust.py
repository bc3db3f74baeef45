"""The trust rules. Pure: no file, no network, no clock.

Invariants:

1. A record's standing comes from where the gate got it. What a record says about its own producer is replaced.
2. Anything that the branch holds is claimed and counts for nothing, unless it is a signed record that verifies
   against the signers of the rules, and not against the branch's own.
3. Only the forge and a signature speak for a person. No step, report or attested file can.
4. Only git says what changed. No record can.
5. A person's approval counts for the content they saw: one digest, and no other.
6. An author is not a reviewer of their own change, unless the rules list them under `self_approval` and they sign.
   Bots, listed agents and accounts without write access are never reviewers, and never objectors.
7. An objection stands until its author withdraws it, whatever is pushed.
8. The branch's own rules judge it only when there were none before, or when an administrator or an existing signer
   approved this very change.
9. A waiver is a signer's, names one thing, covers one digest, and ends.
10. What the forge was asked and could not say is unknown, and unknown blocks. With no token it is not asked, and then
    nobody approves or objects through it.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from aep_gate.documents.config import GateConfig
from aep_gate.documents.records import Record
from aep_gate.documents.times import Instant
from aep_gate.documents.vocabulary import HUMAN_VERIFIERS
from aep_gate.trust.fold import verifier

_WRITERS = ("admin", "maintain", "write")
_NEVER_OBSERVED = (*HUMAN_VERIFIERS, "diff")


class Person(NamedTuple):
    """Someone whose approval counts."""

    name: str
    may_repair: bool
    """An administrator or a signer."""


def is_listed(name: str, names: Iterable[str]) -> bool:
    return name.casefold() in (other.removeprefix("@").casefold() for other in names)


def as_observed(record: Record, spoken_by: str | None = None) -> Record | None:
    """A record from a step, the command line or an attestation, with the standing that it really has."""
    name = spoken_by or (record.producer.name if record.producer.producer in ("verifier", "tool") else "command-line")
    if record.kind in _NEVER_OBSERVED or name in HUMAN_VERIFIERS.values():
        return None
    return record.model_copy(update={"producer": verifier(name)})


def why_no_say(login: str, is_bot: bool, permission: str, config: GateConfig) -> str:
    """Why a forge account can neither approve nor object. Empty if it can."""
    if is_bot:
        return "is a bot"
    if is_listed(login, config.agents):
        return "is listed under `agents`"
    return "" if permission in _WRITERS else "has no write access"


def why_not_reviewer(login: str, authors: Collection[str]) -> str:
    return "is an author of this change" if is_listed(login, authors) else ""


def why_not_signer(signer: str, key_is_an_authors: bool, emails: Collection[str], config: GateConfig) -> str:
    """Why a valid signature does not count on this change. Empty if it does."""
    if is_listed(signer, config.agents):
        return "is listed under `agents`"
    is_author = key_is_an_authors or is_listed(signer, (*emails, *(email.partition("@")[0] for email in emails)))
    if is_author and not is_listed(signer, config.self_approval):
        return "is an author of this change, and is not listed under `self_approval`"
    return ""


def why_stale(signed_for: str, current: str) -> str:
    return "" if signed_for == current else "was given for different content"


def why_ended(expires: Instant, now: datetime) -> str:
    return "" if now < expires.time else f"expired on {expires}"


def named_approvals(name: str, config: GateConfig) -> list[str]:
    """The named approvals that this person's approval of the change grants."""
    return [approval for approval, people in config.approvers.items() if is_listed(name, people)]


def why_not_approver(signer: str, approval: str, config: GateConfig) -> str:
    """An approval with no list of approvers may be signed by any signer."""
    allowed = approval not in config.approvers or is_listed(signer, config.approvers[approval])
    return "" if allowed else f"is not listed under `approvers` for {approval}"


def judges_itself(had_rules: bool, changes_rules: bool, approvers: Iterable[Person]) -> bool:
    return not had_rules or (changes_rules and any(person.may_repair for person in approvers))
