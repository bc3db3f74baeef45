"""`aep-gate old-tree`"""

from argparse import Namespace

from aep_gate.cli import trees

add_arguments = trees.add_arguments


def run(arguments: Namespace) -> int:
    return trees.print_tree(arguments, lambda each: each.old_tests)
