"""What approvals and attestations are bound to. Signed records hold these values, so they never change."""

from hashlib import sha256

from aep_gate.documents.project import SIGNED
from aep_gate.gate.floors import floors
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.signatures import is_signed_path
from aep_gate.git.objects import Snapshot
from aep_gate.git.repository import Repository


def digest_of(proposal: Proposal) -> str:
    """The content, and the terms on which it is judged: the effective kinds and profiles, and the task."""
    binding = proposal.binding
    terms = {(floor.profile, binding.kind or floor.kind) for floor in floors(proposal.paths, proposal.rules.proposed)}
    lines = [proposal.change.digest(proposal.files), *map(" ".join, sorted(terms))]
    lines.append(sha256(binding.source.data).hexdigest())
    return sha256("\n".join(lines).encode()).hexdigest()


def unsigned_tree(repository: Repository, snapshot: Snapshot) -> str:
    """A tree's id without its signed records."""
    signed = filter(is_signed_path, snapshot.under(SIGNED))
    return repository.edited_tree(snapshot.id, dict.fromkeys(signed))
