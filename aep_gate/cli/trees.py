"""What `red-tree` and `old-tree` share. They are for CI jobs that run those trees and hand `check` the reports."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from aep_gate.changes.trees import Trees
from aep_gate.cli import options, output
from aep_gate.forge.detect import job_forge
from aep_gate.gate.demands import contents_of, trees_of
from aep_gate.gate.proposal import propose
from aep_gate.git.repository import Repository
from aep_gate.proofs.suites import changed_test_files, runnable


def add_arguments(parser: ArgumentParser) -> None:
    options.add_change(parser)
    options.add_format(parser)


def print_tree(arguments: Namespace, choose: Callable[[Trees], str]) -> int:
    proposal = propose(Repository(), options.change_of(arguments), job_forge())
    contents = contents_of(proposal, proposal.rules.standing)
    trees = trees_of(proposal, contents)
    if arguments.format == "json":
        changed_tests = runnable(changed_test_files(contents))
        output.print_json({"commit": choose(trees), "base": trees.base, "changed_tests": changed_tests})
    else:
        print(choose(trees))
    return 0
