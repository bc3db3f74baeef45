"""The step of the Action that makes the gate's environment, and the versions that it pins."""

import shutil
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import grimp
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from support.install import ROOT, pip
from support.repos import FEATURE, run, write

PINS = ROOT / "action-requirements.txt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LEFT_OUT = {"ruamel-yaml": "ruamel", "wcmatch": "wcmatch"}
"""Each with the name that it is imported by."""
STEPS = {step["name"]: step["run"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    pip("wheel", "--no-deps", "-w", folder, "-r", PINS)
    return folder


def pinned():
    lines = [line for line in PINS.read_text().splitlines() if not line.startswith("#")]
    return {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}


def test_the_pins_are_what_the_project_needs_directly_and_indirectly(wheels):
    packages = {}
    for wheel in wheels.iterdir():
        (package,) = metadata.distributions(path=[str(wheel)])
        packages[canonicalize_name(package.name)] = package
    assert {name: package.version for name, package in packages.items()} == pinned()

    oldest_python = PROJECT["requires-python"].removeprefix(">=")
    pending = [Requirement(text) for text in PROJECT["dependencies"]]
    pending = [each for each in pending if canonicalize_name(each.name) not in LEFT_OUT]
    needed = set()
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        assert name in packages, f"pin {requirement} in {PINS.name}"
        assert packages[name].version in requirement.specifier, requirement
        assert oldest_python in SpecifierSet(packages[name].metadata["Requires-Python"]), name
        needed.add(name)
        for each in map(Requirement, packages[name].requires or ()):
            if not each.marker or each.marker.evaluate({"extra": ""}):
                pending.append(each)
    assert needed == set(packages)


def test_the_action_cannot_import_what_is_left_out():
    graph = grimp.build_graph("aep_gate", include_external_packages=True, cache_dir=None)
    # `Language.stack` imports these when it is called, which the last line rules out.
    for found in graph.find_matching_direct_imports("aep_gate.languages.* -> aep_gate.languages.*.stack"):
        graph.remove_import(importer=found["importer"], imported=found["imported"])
    reached = graph.find_upstream_modules("aep_gate.cli.action")
    assert "requests" in reached
    assert reached.isdisjoint(LEFT_OUT.values())
    callers = [path for path in ROOT.glob("aep_gate/**/*.py") if ".stack(" in path.read_text()]
    assert {path.parent.name for path in callers} == {"adopt"}


@pytest.mark.parametrize("has_pip", [True, False])
def test_set_up_imports_nothing_from_the_checkout_and_leaves_the_jobs_python_alone(project, wheels, tmp_path, has_pip):
    job_python = tmp_path / "python"
    assert run([sys.executable, "-m", "venv", "--without-pip", job_python], ROOT).status == 0
    (site,) = job_python.glob("lib/*/site-packages")
    if has_pip:
        shutil.copytree(metadata.distribution("pip").locate_file("pip"), site / "pip")
    repo = project().commit(FEATURE)
    mark = tmp_path / "imported"
    shadows = ("sitecustomize.py", "venv.py", "pip.py", "yaml.py", "aep_gate/__init__.py")
    write(repo.path, dict.fromkeys(shadows, f"open({str(mark)!r}, 'w')\n"))
    variables = {
        "AEP_GATE_PYTHON": str(job_python / "bin/python"),
        "AEP_GATE_SOURCE": str(ROOT),
        "AEP_GATE_ARGS": "--no-run",
        "RUNNER_TEMP": str(tmp_path / "a folder"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "PYTHONPATH": str(repo.path),
    }
    before = files_in(job_python)

    installed = run(["bash", "-e", "-o", "pipefail", "-c", STEPS["Install aep-gate"]], repo.path, variables)
    assert installed.status == 0, installed
    judged = run(["bash", "-e", "-c", STEPS["Judge the change"]], repo.path, variables)
    assert "Rules: gate.checks" in judged.out, judged
    assert not mark.exists()
    assert files_in(job_python) == before
    assert (tmp_path / "a folder/aep-gate/bin/pip").exists() != has_pip


def files_in(folder):
    return {path for path in Path(folder).rglob("*") if "__pycache__" not in path.parts}
