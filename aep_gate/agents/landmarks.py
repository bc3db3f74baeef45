"""Where an agent's work began, when it commits on a base branch that no remote has a copy of.

Each such commit moves the base, and would leave nothing to judge. The landmark stands in for the base.
"""

import time

from aep_gate.gate.commit_range import is_base_branch
from aep_gate.gate.rules_source import project_at
from aep_gate.git.repository import Repository
from aep_gate.verdict import errors

_SECONDS_OF_A_FIRST_TURN = 24 * 3600


def own_base(repository: Repository) -> str:
    """Gives HEAD if work is done on the base branch itself and no remote has a copy of that. Otherwise it is empty."""
    branch = repository.current_branch
    if not repository.head or not is_base_branch(repository, branch):
        return ""
    return "" if repository.commit_of(f"refs/remotes/{repository.remote}/{branch}") else repository.head


def find_landmark(repository: Repository, known: str, let_through: str) -> str:
    """Gives the commit to compare with, or nothing if the base serves.

    `known` is this conversation's landmark, and `let_through` is where any agent was last allowed to stop.
    """
    head = own_base(repository)
    if not head:
        return ""
    if known and repository.is_ancestor(known, head):
        return known
    # No hook ran when the conversation began, so the last day's commits that no stop has seen count as its work.
    since = int(time.time()) - _SECONDS_OF_A_FIRST_TURN
    for commit in repository.starts_of_recent_work(head, since, known or let_through):
        # The commit that adopted the gate, and all before it, were made under no rules.
        project = project_at(repository, commit)
        if project.exists and not errors(project.problems):
            return commit
    return head
