"""The docs' examples work, and the reference lists what the product has."""

import re

import pytest
import yaml

from aep_gate.cli.main import COMMANDS
from aep_gate.documents.config import GateConfig
from aep_gate.gate.gate_rows import ROW_IDS
from support.install import ROOT
from support.repos import gate, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


def test_the_files_on_the_rules_page_make_a_valid_project(tmp_path):
    blocks = re.findall(r"(?ms)^```(?:yaml|markdown)\n(.*?)^```", (ROOT / "docs/rules.md").read_text())
    # Each block is copied whole, with the comment that names its file.
    write(tmp_path, {re.search(r"\.engineering/\S+", block)[0]: block for block in blocks})
    report = gate("validate", "--format=json", cwd=tmp_path).json
    assert (report["files"], report["problems"], report["warnings"]) == (7, [], [])
    assert "specification-traced" in gate("resolve", "--task=AUTH-142", cwd=tmp_path).out


def listed_under(heading):
    """The names in the first column of the table under a heading of the reference."""
    section = re.search(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", REFERENCE)[1]
    cells = re.findall(r"(?m)^\| (.*?) \|", section)
    return set(re.findall(r"`([\w:-]+)", " ".join(cells)))


def test_the_reference_lists_every_command_option_setting_and_row(tmp_path):
    options = set(re.findall(r"--[a-z-]+", gate("check", "--help", cwd=tmp_path).out)) - {"--help"}
    assert listed_under("Commands") == set(COMMANDS)
    assert listed_under("Options of `check`") == options
    assert listed_under("gate.yaml") == set(GateConfig.model_fields)
    assert listed_under("Gate rows") >= set(ROW_IDS)


def test_the_reference_lists_every_problem_code():
    source = "".join(path.read_text() for path in (ROOT / "aep_gate").rglob("*.py"))
    codes = set(re.findall(r'(?:problem|fault|YamlError|_refusal)\(\s*(?:\w+, )?"([a-z]+(?:_[a-z]+)+)",', source))
    assert len(codes) > 50
    assert sorted(code for code in codes if f"`{code}`" not in REFERENCE) == []


def test_the_ci_page_lists_every_input_output_and_hook():
    action, hooks = (yaml.safe_load((ROOT / name).read_text()) for name in ("action.yml", ".pre-commit-hooks.yaml"))
    names = [*action["inputs"], *action["outputs"], *(hook["id"] for hook in hooks)]
    assert [name for name in names if f"`{name}`" not in (ROOT / "docs/ci.md").read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings]
