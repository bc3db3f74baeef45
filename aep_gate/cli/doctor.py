"""`aep-gate doctor`"""

from argparse import Namespace

from aep_gate.adopt.diagnosis import Level
from aep_gate.adopt.doctor import diagnose
from aep_gate.cli import options, output
from aep_gate.git.repository import Repository
from aep_gate.report.summary import count

_MARKS = {Level.OK: "✓", Level.WARNING: "!", Level.ERROR: "✗"}

add_arguments = options.add_format


def run(arguments: Namespace) -> int:
    found = list(diagnose(Repository()))
    levels = [each.level for each in found]
    if arguments.format == "json":
        output.print_json({"healthy": Level.ERROR not in levels, "findings": [each._asdict() for each in found]})
    else:
        lines = []
        for each in found:
            lines.append(f"{_MARKS[each.level]} {each.id:<12} {each.detail}")
            lines += [f"{'':<15}next: {each.next}"] if each.next else []
        lines.append(", ".join(count(levels.count(level), level) for level in (Level.ERROR, Level.WARNING)))
        print(output.safe(lines))
    return int(Level.ERROR in levels)
