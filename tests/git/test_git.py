"""The range and its figures, in repositories of every shape."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.repos import BROKEN, CONFIG, FEATURE, STEPS, Repo, gate, run, step, step_map, task

QUICK = {STEPS: step_map(step(["sh", "check.sh"])), "check.sh": "grep -q '\\* 2' calc.py\n"}
LONG = "".join(f"line {number}\n" for number in range(40))
INVALID = {".engineering/principles/bad.yaml": "id: Bad\n"}


@pytest.fixture
def repo(project):
    return project(files={**QUICK, "long.txt": LONG, "old.bin": b"\0old", "gone.txt": "a\nb"})


def gits_figures(repo, span="main...work"):
    stats = [line.split("\t") for line in repo.git("diff", "--numstat", "-M", span).splitlines()]
    added, removed = (sum(int(stat[side]) for stat in stats if stat[side] != "-") for side in (0, 1))
    paths = repo.git("diff", "--name-only", "-z", "-M", span).strip("\0").split("\0")
    return {"files_changed": len(stats), "lines_added": added, "lines_removed": removed, "paths": paths}


def awkward_change(repo):
    odd = {"naïve 名前.txt": "x\n", os.fsdecode(b"latin-\xe9.txt"): "y", "new\nline.txt": "z\r\n", "empty": ""}
    (repo.path / "link").symlink_to("calc.py")
    moved = {"long.txt": None, "moved/long.txt": LONG + "more\n", "gone.txt": None, "old.bin": b"\0new"}
    return repo.commit({**FEATURE, **odd, **moved})


@pytest.mark.parametrize("shape", ["plain", "base moved", "base merged in", "test merge"])
def test_figures_equal_gits(repo, shape):
    awkward_change(repo)
    if shape != "plain":
        repo.on_main({"other.txt": "1\n2\n"})
    if shape == "base merged in":
        repo.git("merge", "-q", "--no-edit", "main")
    expected = gits_figures(repo)
    if shape == "test merge":
        repo.git("switch", "-q", "--detach", "main")
        repo.git("merge", "-q", "--no-ff", "--no-edit", "work")
    assert repo.check().passes().json["diff"] == expected
    assert repo.gate("check", "--no-cache").status == 0


def test_attributes_and_settings_hide_nothing(repo):
    expected = gits_figures(repo.commit(FEATURE))
    repo.write({".git/info/attributes": "* -diff\n"}).git("config", "diff.renames", "false")
    repo.git("replace", "HEAD", "main")
    assert repo.check("--no-run").json["diff"] == expected


def tangled(repo):
    """A history in which a cut at depth 3 gives git itself an older merge base than the true one."""
    repo.commit(FEATURE)
    repo.on_main({"a.txt": "a\n"}).git("switch", "-qc", "side")
    repo.git("merge", "-q", "--no-edit", "main")
    for number in range(5):
        repo.commit({f"side{number}.txt": "s\n"})
    repo.git("switch", "-q", "work")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "side")
    return repo


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_deepened_or_refused(repo, tmp_path, depth, branches):
    expected = gits_figures(tangled(repo))
    repo.git("switch", "-q", "main")
    online, offline = (repo.clone(tmp_path / name, f"--depth={depth}", branches, "-b", "work") for name in "ab")
    assert online.check().passes().json["diff"] == expected
    offline.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    offline.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    for answer in (offline.check(), Repo(tmp_path / "linked").check()):
        assert answer.status == 2
        assert "fetch-depth: 0" in answer.err


def test_a_shallow_clone_with_commits_of_its_own(repo, tmp_path):
    tangled(repo).git("switch", "-q", "main")
    clone = repo.clone(tmp_path / "clone", "--depth=1", "-b", "work").commit({"local.txt": "l\n"})
    assert "local.txt" in clone.check().passes().json["diff"]["paths"]


@pytest.mark.parametrize("which", ["blob:none", "tree:0"])
def test_a_partial_sparse_clone(repo, tmp_path, which):
    expected = gits_figures(awkward_change(repo))
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("switch", "-q", "main")
    clone = repo.clone(tmp_path / "clone", f"--filter={which}", "--sparse", "-b", "work")
    assert clone.check().passes().json["diff"] == expected


def test_a_clone_whose_default_branch_is_the_branch_itself(repo, tmp_path):
    repo.commit({**BROKEN, CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"})
    repo.clone(tmp_path / "clone").check("--base", "origin/main").blocks("checks-pass", "false")


@pytest.mark.parametrize("setting", ["split index", "sparse index", "foreign owner", "reftable"])
def test_repositories_that_pygit2_cannot_open(repo, setting, tmp_path):
    repo.commit(FEATURE)
    env = {}
    if setting == "split index":
        repo.git("update-index", "--split-index")
    elif setting == "sparse index":
        repo.git("sparse-checkout", "set", "--sparse-index", "tests")
    elif setting == "foreign owner":
        env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
        assert "dubious ownership" in repo.check(env=env).err
        (tmp_path / "config").write_text("[safe]\ndirectory = *\n")
        env["GIT_CONFIG_GLOBAL"] = str(tmp_path / "config")
    else:
        newer = os.environ.get("NEWER_GIT") or shutil.which("git")
        env = {"PATH": f"{Path(newer).parent}{os.pathsep}{os.environ['PATH']}"}
        if run([newer, "refs", "migrate", "--ref-format=reftable"], repo.path).status:
            pytest.skip("this git has no reftable; set NEWER_GIT to one that does")
    repo.check(env=env).passes()
    repo.check("--staged", env=env).passes()
    assert repo.gate("validate", "--staged", env=env).status == 0


def test_sha256_is_refused(tmp_path):
    answer = Repo.new(tmp_path / "wide", None, "--object-format=sha256").commit({"a": "a"}).check()
    assert answer.status == 2
    assert "sha256" in answer.err


def test_a_tag_or_branch_named_like_the_remote_base(repo, tmp_path):
    repo.commit(BROKEN).git("switch", "-q", "main")
    clone = repo.clone(tmp_path / "clone", "-b", "work").commit({"README.md": "Words\n"})
    for kind in ("tag", "branch"):
        clone.git(kind, "origin/main", "HEAD~1")
    for words in ((), ("--base", "origin/main")):
        assert "calc.py" in clone.check(*words).blocks("checks-pass").json["diff"]["paths"]


def test_a_subfolder_a_path_with_spaces_and_a_linked_worktree(project, tmp_path):
    repo = project(files=QUICK, name="my [odd] project").commit(FEATURE)
    assert gate("check", cwd=repo.path / "tests").status == 0
    assert gate("validate", cwd=repo.path / "tests").out.startswith("2 files")
    repo.git("worktree", "add", "-qb", "other", str(tmp_path / "linked"), "main")
    linked = Repo(tmp_path / "linked").commit(BROKEN)
    linked.check(env={"GIT_DIR": linked.git("rev-parse", "--absolute-git-dir")}).blocks("checks-pass", "false")


def test_submodules(repo, tmp_path):
    library = Repo.new(tmp_path / "library").commit({"version": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "lib")
    repo.git("config", "-f", ".gitmodules", "submodule.lib.ignore", "all")
    repo.commit({"check.sh": "grep -q 2 lib/version\n"}).git("branch", "-f", "main")
    Repo(repo.path / "lib").git("-c", "user.name=A", "-c", "user.email=a@x", "commit", "--allow-empty", "-qm", "x")
    inner = Repo(repo.path / "lib").write({"version": "2\n"})
    inner.git("-c", "user.name=A", "-c", "user.email=a@x", "commit", "-qam", "Two")
    repo.git("update-index", "--cacheinfo", f"160000,{inner.head},lib")
    repo.git("commit", "-qm", "Bump")
    inner.git("checkout", "-q", "HEAD~1")
    assert repo.check().passes().json["diff"] == {
        "files_changed": 1,
        "lines_added": 1,
        "lines_removed": 1,
        "paths": ["lib"],
    }


def test_before_the_first_commit(tmp_path):
    repo = Repo.new(tmp_path / "new").write({CONFIG: "version: aep-gate/1\n"})
    repo.git("add", "-A")
    assert [repo.gate(*words).status for words in (("validate", "--staged"), ("hook", "status"), ("check",))] == [
        0,
        0,
        2,
    ]


def test_outside_a_repository_and_with_unrelated_history(repo, tmp_path):
    assert "inside a git work tree" in gate("check", cwd=tmp_path).err
    repo.git("switch", "-q", "--orphan", "alone")
    assert "share no history" in repo.commit({"a": "a"}).check().err


def test_a_conflict_a_merge_in_progress_and_a_rebase(project):
    repo = project(files={**QUICK, **task("T-9")})
    repo.git("branch", "-m", "fix/T-9")
    repo.commit(FEATURE).on_main(BROKEN)
    assert re.search("conflicts with its base in: calc.py", repo.check().err)
    run(["git", "merge", "main"], repo.path)
    assert "unresolved conflicts" in repo.check("--staged").err
    repo.write(FEATURE).git("add", "-A")
    assert repo.check("--staged").passes().json["diff"]["paths"] == ["calc.py"]
    repo.git("merge", "--abort")
    run(["git", "rebase", "main"], repo.path)
    repo.write(FEATURE).git("add", "-A")
    assert repo.check("--staged").passes().json["task"]["id"] == "T-9"


def test_the_index_is_what_is_validated(repo):
    repo.write(INVALID).git("add", "-N", ".")
    assert repo.gate("validate", "--staged").status == 0
    repo.git("add", "-A")
    repo.write(dict.fromkeys(INVALID))
    assert [repo.gate("validate", *words).status for words in ((), ("--staged",), ("--staged",))] == [0, 1, 1]


def test_huge_files_are_not_read(repo):
    repo.commit({**FEATURE, "huge.txt": b"line\n" * (13 * 2**20)})
    assert repo.check().passes().json["diff"]["lines_added"] == 8
    repo.git("mv", "huge.txt", ".engineering/artifacts.yaml")
    assert "artifacts.yaml is larger than 16 MiB" in repo.gate("validate", "--staged").err


def test_a_linked_rule_is_refused(repo):
    repo.write({"elsewhere/a.yaml": "id: a\ntitle: A\nrequires: diff.exists\n"})
    (repo.path / ".engineering/principles").symlink_to("../elsewhere")
    repo.commit(FEATURE).approve().check().blocks("documents-valid", "false", "not followed")


def test_missing_certificate_paths_do_not_stop_the_gate(repo):
    repo.commit(FEATURE).check(env={"SSL_CERT_FILE": "/missing/file", "SSL_CERT_DIR": "/missing"}).passes()


def test_release_branches_have_their_own_rules_and_others_do_not(project):
    repo = project(config="release_branches: ['release/*']\n", files=QUICK)
    repo.commit({CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"})
    for name in ("release/1", "mine"):
        repo.git("branch", name)
    repo.commit(BROKEN).check("--base", "release/1").passes()
    repo.check("--base", "mine").blocks("checks-pass")
    repo.check("--base", "mine", "--rules", "mine").passes()


def test_a_configured_base(project):
    repo = project(config="base: develop\n", files=QUICK).commit(FEATURE)
    assert "`develop`" in repo.check().err
    repo.git("branch", "develop")
    assert repo.commit({"a.txt": ""}).check().passes().json["diff"]["paths"] == ["a.txt"]


@pytest.mark.parametrize(
    ("branch", "files", "messages", "words", "bound"),
    [
        ("feature/auth-14-login", {}, [], (), "AUTH-14"),
        ("AUTH-142", {}, [], (), "change"),
        ("AUTH-14-and-OLD", {}, [], (), "change"),
        ("AUTH-14", task("NEW"), [], (), "NEW"),
        ("work", {**task("NEW"), **task("NEWER")}, [], (), "change"),
        ("work", task("NEW"), ["A\n\nTask: AUTH-14", "B\n\nTask: OLD"], (), "OLD"),
        ("work", {}, ["A\n\nTask: AUTH-14"], ("--task", "OLD"), "OLD"),
        ("work", {}, [], ("--task", ".engineering/tasks/OLD.yaml"), "OLD"),
    ],
)
def test_task_binding(project, branch, files, messages, words, bound):
    repo = project(files={**QUICK, **task("AUTH-14"), **task("OLD")}).commit({**FEATURE, **files})
    repo.git("branch", "-m", branch)
    for message in messages:
        repo.commit(message=message)
    assert repo.check(*words).passes().json["task"]["id"] == bound


def test_a_task_that_does_not_exist(repo):
    repo.commit(FEATURE, "Work\n\nTask: T-404").check().blocks("task-valid", "false", "aep-gate start T-404")
    assert repo.check("--task", "T-404").status == 2


def test_a_pinned_source_is_fetched_once_and_then_works_offline(project, tmp_path):
    profile = "id: org\ntitle: O\nprotocol: adp/1\nextends: gate.docs\ncompletion: diff.files_changed == 1\n"
    shared = Repo.new(tmp_path / "shared").commit({"profiles/org.yaml": profile})
    source = f"git+{shared.path.as_uri()}#{shared.head}"
    shared.commit({"profiles/org.yaml": None})
    repo = project("org", files={".engineering/project.yaml": f"profile: org\nprotocols: '{source}'\nstore: x\n"})
    repo.commit(FEATURE).check().blocks("diff.files_changed == 1")
    shutil.rmtree(shared.path)
    repo.restart().commit({"a.txt": ""}).check().passes()
    answer = repo.gate("validate", env={"XDG_CACHE_HOME": str(tmp_path / "empty")})
    assert "unreachable_source" in answer.out
    assert answer.out.endswith(": 1 problem\n")
