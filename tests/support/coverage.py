"""Projects with a rule about coverage, and reports for them."""

from support.repos import STEPS, step, step_map

RULE = "coverage.changed_lines.percent >= 80"


def covered_project(project, files, *steps, rule=RULE, config=""):
    profile = f"{{id: house, title: H, protocol: adp/1, extends: gate.docs, completion: {rule}}}"
    rules = {".engineering/profiles/house.yaml": profile, STEPS: step_map(*steps or [step(["true"])])}
    ignored = {".gitignore": "__pycache__/\ncoverage/\ntarget/\nbuild/\n"}
    return project("house", config, {**rules, **ignored, **files})


def lcov(name, hits):
    lines = "".join(f"DA:{number},{count}\n" for number, count in hits.items())
    return f"TN:\nSF:{name}\n{lines}end_of_record\n"


def cobertura(name, hits, *roots):
    sources = "".join(f"<source>{root}</source>" for root in roots)
    lines = "".join(f'<line number="{number}" hits="{count}"/>' for number, count in hits.items())
    classes = f'<classes><class filename="{name}"><lines>{lines}</lines></class></classes>'
    return f"<coverage><sources>{sources}</sources><packages><package>{classes}</package></packages></coverage>"


def jacoco_package(name, hits):
    package, _, file = name.rpartition("/")
    lines = "".join(f'<line nr="{number}" mi="1" ci="{count}" mb="0" cb="0"/>' for number, count in hits.items())
    return f'<package name="{package}"><sourcefile name="{file}">{lines}</sourcefile></package>'


def jacoco(content, module="app"):
    doctype = '<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">'
    return f'{doctype}<report name="{module}">{content}</report>'


def judged_by(repo, reports):
    """Writes the reports, and names them on the command line."""
    return repo.write(reports).check("--no-run", *(f"--coverage={path}" for path in reports))


def copying(report, **keys):
    """A step whose coverage report is a copy of a file outside the repository."""
    return {**step(["cp", str(report), "{run_directory}"], coverage=f"{{run_directory}}/{report.name}"), **keys}
