"""`aep-gate red-tree`: for CI jobs that run the replay themselves and hand `check` its reports."""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import options, output
from aep_gate.forge.detect import job_forge
from aep_gate.gate.proposal import propose
from aep_gate.git.repository import Repository
from aep_gate.proofs.branch_tests import BranchTests


def add_arguments(parser: ArgumentParser) -> None:
    options.add_change(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    proposal = propose(Repository(), options.change_of(arguments), job_forge())
    tests = BranchTests(
        proposal.repository,
        proposal.commits.base.commit,
        proposal.commits.landed,
        proposal.effect,
        proposal.rules.standing,
    )
    commit = tests.red_commit()
    if arguments.format == "json":
        output.print_json({"commit": commit, "base": proposal.commits.base.commit, "changed_tests": tests.runnable()})
    else:
        print(commit)
    return 0
