"""A clone by itself: git knows all that there is to know."""

from dataclasses import dataclass, field

from aep_gate.forge.change import ProposedChange
from aep_gate.forge.protocol import BranchHistory
from aep_gate.git.remotes import Access


@dataclass(frozen=True, slots=True)
class Local:
    default_branch: str = ""
    access: Access = field(default_factory=Access)
    change: ProposedChange = field(default_factory=ProposedChange)
    privileged_event: str = ""
    publisher: None = None

    def pull_request(self, history: BranchHistory) -> None:
        return None
