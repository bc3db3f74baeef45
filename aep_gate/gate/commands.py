"""The commands that a report suggests. Each means the change that was judged."""

import shlex
from typing import NamedTuple

from aep_gate.formats.results import DoubtKind
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.request import Request
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Actor, NextStep


class Commands(NamedTuple):
    options: tuple[str, ...] = ()
    """Those of `check` and `approve` that name the change."""
    merged_into: str = ""
    """The base's name, if the checks ran on a merge with it."""
    pull_request: int | None = None
    has_signers: bool = False

    def check(self, actor: Actor, remark: str = "") -> NextStep:
        command = shlex.join(["aep-gate", "check", *self.options])
        title = "The checks and proofs have run" if actor is Actor.GATE else ""
        return NextStep(actor, command, remark, only_checks_again=True, title=title)

    def approve(self, approval: str = "", by: str = "a person other than the author") -> NextStep:
        return self._approve(approval, by)._replace(title="A person approves the change")

    def _approve(self, approval: str, by: str) -> NextStep:
        if self.pull_request and not approval:
            return NextStep(Actor.PERSON, f"gh pr review {self.pull_request} --approve", f"by {by}")
        if not self.has_signers:
            return self.check(Actor.PERSON, "in CI, once the pull request is approved; the rules list no signers")
        named = ["--approval", approval] if approval else []
        # What is signed must be committed, so an approval is never for the work tree.
        options = [option for option in self.options if option != "--work-tree"]
        return NextStep(Actor.PERSON, shlex.join(["aep-gate", "approve", *options, *named]), f"by {by}")

    def run_again(self, observation: Observation) -> NextStep:
        doubt = observation.result.doubt
        actor = Actor.GATE if doubt and doubt.kind is DoubtKind.NOT_STARTED else Actor.AUTHOR
        if not observation.command:
            return self.check(actor, "once the reports are complete and green")
        remark = f"after merging {self.merged_into} in, as the gate did" if self.merged_into else ""
        return NextStep(actor, observation.command, remark)


def commands_for(proposal: Proposal, admitted: Admitted, request: Request) -> Commands:
    named = {"--base": request.base, "--head": request.head, "--rules": request.rules, "--task": request.task}
    options = []
    for option, value in named.items():
        if value:
            options += [option, value]
    if request.staged:
        options.append("--staged")
    if request.work_tree:
        options.append("--work-tree")
    commits = proposal.commits
    merged_into = commits.base.name if commits.landed != commits.head.commit else ""
    return Commands(tuple(options), merged_into, admitted.pull_request, bool(proposal.signers))
