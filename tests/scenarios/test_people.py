"""An author cannot outrun the review, review themselves, or forge an artifact. Here people speak by signature."""

import pytest

from support.repos import BROKEN, CALC_TEST, FEATURE, STEPS, UNTESTED, artifact, step, step_map, task

SIGNERS = ".engineering/allowed_signers"
MANIFEST = ".engineering/artifacts.yaml"
QUICK = {STEPS: step_map(step(["true"]))}
SPECIFIED = "## Requirements\n\n- Doubles: `test_double`\n"
HARDWARE = """
    kind: verification
    claim: radio
    verifier: rig
    status: passed
    observed_at: 2024-01-01
    producer: {producer: verifier, verifier: rig}
"""


def house(completion):
    text = f"id: house\ntitle: H\nprotocol: adp/1\nextends: gate.docs\ncompletion: {completion}\n"
    return {".engineering/profiles/house.yaml": text}


def design(status="approved", more=""):
    entry = f"{{id: 'design:calc', kind: design, status: {status}, version: 1, location: {{path: design.md}}{more}}}"
    return {MANIFEST: f"artifacts: [{entry}]\n"}


@pytest.fixture
def reviewed(project):
    """A project that asks only for a person's approval."""

    def make(config="", files=None, completion="review.approved"):
        return project("house", config, {**house(completion), **(files or {})})

    return make


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"calc.py": FEATURE["calc.py"].replace("* 2", "*  2")}, "Space"),
        ({"logo.bin": b"\0\2"}, "Binary"),
        ({"logo.bin": None, "icon.bin": b"\0\1"}, "Rename"),
        ({".engineering/signed/conftest.py": "print()\n"}, "Hide"),
        ({".engineering/signed/notes.yaml": "a: b\n"}, "Hide"),
        ({}, "Declare\n\nTask-Kind: refactor"),
        ({}, "Bind\n\nTask: T-1"),
    ],
)
def test_any_edit_after_the_approval(reviewed, files, message):
    repo = reviewed(files=task(profile="house")).commit({**FEATURE, "logo.bin": b"\0\1"}).approve()
    repo.check().passes()
    repo.commit(files, message).check().blocks("review.approved", "unknown", "different content")


def test_a_mode_change_after_the_approval(reviewed):
    repo = reviewed().commit(FEATURE).approve()
    (repo.path / "calc.py").chmod(0o755)
    repo.commit().check().blocks("review.approved", saying="different content")


@pytest.mark.parametrize(
    ("by", "config", "saying"),
    [
        ("ann", "", "is an author"),
        ("sam", "agents: [sam@example.com]\n", "listed under `agents`"),
        ("mal", "", "claimed, not observed"),
    ],
)
def test_signers_who_are_not_reviewers(reviewed, by, config, saying):
    repo = reviewed(config).commit(FEATURE).approve(by=by)
    repo.check().blocks("review.approved", "unknown", saying)
    repo.approve().check().passes()


def test_a_co_author_cannot_approve(reviewed):
    repo = reviewed().commit(FEATURE).commit({"more.py": ""}, author="RAE@example.com").approve()
    repo.check().blocks("review.approved", saying="is an author")
    repo.approve(by="sam").check().passes()


def test_a_key_or_a_permission_that_the_branch_added(reviewed, signers):
    repo = reviewed()
    repo.commit({**FEATURE, SIGNERS: repo.read(SIGNERS) + signers["mal"].line()}).approve(by="mal")
    repo.check().blocks("review.approved").blocks("rules-approved")
    config = ".engineering/gate.yaml"
    repo.commit({config: repo.read(config) + "self_approval: [ann@example.com]\n"}).approve(by="ann")
    repo.check().blocks("review.approved")
    repo.approve().check().passes()


def test_the_authors_key_under_another_name(reviewed, signers):
    repo = reviewed(files={SIGNERS: signers["ann"].line(principal="*@example.com") + signers["rae"].line()})
    repo.commit(FEATURE).gate("approve", "--key", signers["ann"].key, "--as", "rae@example.com")
    repo.commit().check().blocks("review.approved", saying="is an author")
    repo.approve().check().passes()


@pytest.mark.parametrize(
    ("edit", "counts"),
    [
        (lambda text: text.replace("\n", "\r\n"), True),
        (lambda text: text + "# more\n", False),
        (lambda text: "# more\n" + text, False),
        (lambda text: text.replace("rae@", "sam@"), False),
    ],
)
def test_an_edited_record(reviewed, edit, counts):
    repo = reviewed().commit(FEATURE).approve()
    (record,) = (repo.path / ".engineering/signed").iterdir()
    record.write_bytes(edit(record.read_text()).encode())
    assert repo.commit().check().json["complete"] == counts


def test_approve_shows_what_it_signs_and_defaults_to_gits_identity(reviewed, signers):
    repo = reviewed().commit(FEATURE)
    assert "user.signingkey" in repo.gate("approve").err
    repo.git("config", "user.email", "rae@example.com")
    repo.git("config", "user.signingkey", str(signers["rae"].key))
    shown = repo.gate("approve").out
    assert all(text in shown for text in ("rae@example.com", "calc.py", "feature under house", "digest: "))
    (record,) = (repo.path / ".engineering/signed").iterdir()
    assert record.read_text().startswith("format: aep-gate.signed/1\n")
    repo.commit().check().passes()


def test_namespaces_say_who_may_do_what(reviewed, signers):
    lines = signers["rae"].line('namespaces="aep-gate-waive"') + signers["sam"].line('namespaces="aep-gate-approve"')
    repo = reviewed(files={SIGNERS: lines}).commit(FEATURE)
    repo.approve().check().blocks("review.approved", saying="aep-gate-approve")
    repo.approve(by="sam").check().passes()


def test_named_approvals(reviewed):
    repo = reviewed("approvers: {security: [sam@example.com]}\n", completion="{approvals: security}").commit(FEATURE)
    repo.approve().approve("--approval", "security").check().blocks("approval security", saying="`approvers`")
    repo.approve(by="sam").check().passes()


def test_a_named_approval_is_not_an_approval_of_the_change(reviewed):
    repo = reviewed(completion="{approvals: legal, predicates: review.approved}").commit(FEATURE)
    assert list(repo.approve("--approval", "legal").check().blockers) == ["review.approved"]


def test_a_waiver_names_one_thing_and_ends(project):
    repo = project("gate.standard", files=QUICK).commit(UNTESTED)
    repo.sign("waive", "test-first", "--reason", "Spike", by="ann").check().blocks("test-first")
    answer = repo.sign("waive", "test-first", "--reason", "Spike", "--expires", "2100-01-01").check()
    assert list(answer.blockers) == ["peer-approval"]
    assert answer.row("test-first")["waived"]
    assert "Waivers\n    test-first" in repo.gate("check").out
    repo.check("--at", "2100-01-02").blocks("test-first")
    assert "did you mean `test-first`" in repo.gate("waive", "test-frist", "--reason", "x").err


def test_waiving_a_gate_row(project):
    repo = project(files={STEPS: step_map(step(["true"]), step(["false"], suite="e2e"))}).commit(FEATURE)
    repo.check().blocks("check:e2e")
    repo.sign("waive", "check:e2e", "--reason", "The rig is down").check().passes()


def test_an_attestation_is_bound_to_the_tree_and_to_a_verifier(reviewed, signers):
    lines = signers["rae"].line('namespaces="aep-gate-attest-rig"') + signers["ann"].line()
    repo = reviewed(files={SIGNERS: lines}, completion="verification.radio.passed")
    repo.commit({**FEATURE, "../rig.yaml": HARDWARE}).sign("attest", "../rig.yaml", by="ann")
    repo.sign("attest", "../rig.yaml", "--verifier", "test-runner").check().blocks("verification.radio.passed")
    repo.sign("attest", "../rig.yaml").check().passes()
    answer = repo.on_main({"other.py": ""}).check().blocks("verification.radio.passed", "unknown")
    assert "different tree" in answer.out


def test_the_gates_provenance_serves_one_principle(reviewed):
    wants = house("{evidence: {kind: verification, independent: true}}\nprinciples: provenance-tracking")
    answer = reviewed(files=wants).commit(FEATURE).check()
    assert list(answer.blockers) == ["evidence verification (independent)"]


def test_an_advisory_row_is_reported_and_never_blocks(reviewed):
    repo = reviewed(completion="{advisory: {owner: qa, exit_criterion: spring, require: diff.files_changed < 2}}")
    row = repo.commit(FEATURE).check().passes().row("diff.files_changed < 2")
    assert (row["truth"], row["advisory"]) == ("false", True)
    assert "advisory, owned by qa" in repo.gate("check").out


@pytest.mark.parametrize("approval", [(), ("--artifact", "specification:double")])
def test_marking_ones_own_specification_approved(reviewed, approval):
    repo = reviewed(completion="{artifacts: {kind: specification, status: approved}}")
    repo.commit(artifact("double", "specification", "approved")).approve(*approval, by="ann")
    repo.check().blocks("artifact-approved:specification:double").blocks("artifact specification (approved)")
    repo.approve(*approval).check().passes()


def test_an_artifact_can_be_approved_before_it_is_marked(reviewed):
    repo = reviewed(completion="always").commit(artifact("a", "design", "in_review")).approve("--artifact", "design:a")
    repo.commit(artifact("a", "design", "approved")).check().passes()
    repo.commit(artifact("a", "design", "approved", "More")).check().blocks("artifact-approved:design:a")


@pytest.mark.parametrize(
    "edit",
    [{"design.md": "Changed\n"}, design(more=", freshness: always_valid"), design("implemented"), {MANIFEST: None}],
    ids=["its file", "always valid", "its status", "removed"],
)
def test_editing_an_approved_design(reviewed, edit):
    repo = reviewed(files={**design(), "design.md": "First\n"}, completion="always")
    repo.commit(FEATURE).check().passes()
    repo.commit(edit).check().blocks("artifact-approved:design:calc", "unknown", "while it is approved")
    repo.approve().check().passes()


def test_a_design_review_covers_its_content_even_if_always_valid(reviewed):
    repo = reviewed(completion="{reviews: {subject_kind: design, human: true}}")
    row = "review of a design is approved (by a person)"
    repo.commit({**design(more=", freshness: always_valid"), "design.md": "First\n"})
    repo.approve("--artifact", "design:calc").check().passes()
    repo.commit({"design.md": "Second\n"}).check().blocks(row)


def test_an_artifact_that_points_at_nothing(reviewed):
    repo = reviewed(completion="always").commit(design("draft"))
    repo.check().blocks("artifact-file:design:calc", "false", "design.md")
    repo.commit({"design.md": "Here\n"}).check().passes()


@pytest.mark.parametrize(("start", "passes"), [("rejected", False), ("draft", True)])
def test_jumping_a_lifecycle(reviewed, start, passes):
    repo = reviewed(files=artifact("a", "design", start)).commit(artifact("a", "design", "approved")).approve()
    answer = repo.check()
    assert answer.passes() if passes else answer.blocks("lifecycle:design:a", "false", "from rejected to approved")


def test_a_status_that_takes_evidence_or_a_date(reviewed):
    lifecycle = """
        kind: claim
        initial: draft
        transitions: {draft: cleared, cleared: overdue}
        requires: {cleared: {evidence: approval, at_least: 2}}
        when: {overdue: {after: due}}
    """
    repo = reviewed(files={".engineering/artifacts/lifecycles/claim.yaml": lifecycle}, completion="always")
    repo.commit(artifact("a", "claim", "overdue", more="due: 2099-01-01\n")).approve()
    repo.check("--at", "2099-06-01").blocks("lifecycle:claim:a", "unknown", "2 approval")
    repo.approve(by="sam").check("--at", "2099-06-01").passes()
    repo.check().blocks("lifecycle:claim:a", "unknown", "after the date in `due`")


@pytest.mark.parametrize(
    ("body", "work", "saying"),
    [
        (SPECIFIED + "- Is fast\n", FEATURE, "names no test"),
        (SPECIFIED + "- Triples: `test_triple`\n", FEATURE, "no test named test_triple"),
        (SPECIFIED + "- Small: `diff.lines_added < 2`\n", FEATURE, "is false"),
        (SPECIFIED + "-\xa0Was pasted, and is kept in `task.py`\n", FEATURE, "names no test"),
        (SPECIFIED + "- Says `always`\n", FEATURE, "names no test"),
        ("## Requirements\n\n- Exists: `diff.exists`\n", FEATURE, "adds or changes"),
        ("Prose only.\n", FEATURE, "no list"),
        (SPECIFIED, BROKEN, "test_double failed"),
    ],
)
def test_a_specification_is_traced(project, body, work, saying):
    repo = project("gate.critical").commit({**work, **artifact("double", "specification", "approved", body)})
    repo.approve().check().blocks("specification-traced", "false", saying)


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        (lambda text: text.replace("def test_add", "def check_add"), "removed_tests"),
        (lambda text: text.replace("def test_add", "@__import__('pytest').mark.skip\ndef test_add"), "skipped_tests"),
    ],
)
@pytest.mark.parametrize("profile", ["gate.standard", "gate.critical"])
def test_a_lost_test_is_named_and_blocks_critical_work(project, edit, key, profile):
    repo = project(profile, files={"tests/test_calc.py": CALC_TEST})
    work = {**FEATURE, **artifact("double", "specification", "approved", SPECIFIED)}
    answer = repo.commit({**work, "tests/test_calc.py": edit(FEATURE["tests/test_calc.py"])}).approve().check()
    assert answer.json[key] == ["tests.test_calc::test_add"]
    assert answer.blockers == ({"tests-kept": "false"} if profile == "gate.critical" else {})
