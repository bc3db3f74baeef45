"""The options that `resolve`, `evaluate` and `explain` share, and the execution that they describe."""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import options
from aep_gate.documents.files import read_file
from aep_gate.documents.record_files import read_records
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence, Submission
from aep_gate.gate.local_rules import LocalRules


def add_task_arguments(parser: ArgumentParser) -> None:
    options.add_root(parser)
    parser.add_argument("--task", metavar="FILE", help="the task, as a file or an id (default: the branch's)")
    options.add_format(parser)


def add_evidence_arguments(parser: ArgumentParser) -> None:
    add_task_arguments(parser)
    parser.add_argument("--artifacts", metavar="FILE", help="an artifact manifest (default: the project's artifacts)")
    parser.add_argument("--evidence", metavar="FILE", action="extend", nargs="+", default=[], help="records, in order")
    parser.add_argument("--advance", action="store_true", help="take transitions while they are permitted")
    options.add_clock(parser)


def execution_of(arguments: Namespace) -> Execution:
    rules = LocalRules(arguments.root)
    plan = rules.plan(arguments.task)
    submissions: list[Submission] = []
    for path in arguments.evidence:
        submissions += map(Submission, read_records(read_file(path), arguments.at))
    artifacts = rules.store(arguments.artifacts).artifacts
    execution = Execution.start(plan, Evidence(submissions, artifacts, arguments.at))
    return execution.advance() if arguments.advance else execution
