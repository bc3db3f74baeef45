"""A clone by itself: git knows all that there is to know."""

from typing import NamedTuple

from aep_gate.forge.change import ProposedChange
from aep_gate.forge.protocol import BranchHistory
from aep_gate.git.remotes import Access


class Local(NamedTuple):
    default_branch: str = ""
    access: Access = Access()
    change: ProposedChange = ProposedChange()
    privileged_event: str = ""
    publisher: None = None

    def pull_request(self, history: BranchHistory) -> None:
        return None
