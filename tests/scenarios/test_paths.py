"""Which changed paths need a person, and which floor a submodule stands on."""

import pytest

PIPELINES = [
    *(".buildkite/pipeline.yml", "buildkite.yml", ".woodpecker.yml", ".woodpecker/gate.yaml", ".travis.yml"),
    *(".drone.yml", ".forgejo/workflows/ci.yml", "azure-pipelines.yaml", "build/Jenkinsfile", ".cirrus.yml"),
    *("ci/gate.gitlab-ci.yml", "ci/gate.sh", ".circleci/config.yml", "bitbucket-pipelines.yml"),
]


@pytest.mark.parametrize("path", PIPELINES)
def test_taking_the_gate_out_of_a_pipeline_needs_a_person(project, path):
    repo = project("gate.docs", files={path: "script: aep-gate check\n"})
    repo.commit({path: "script: true\n"}).check().blocks("rules-approved", "unknown", path)


def test_a_pipeline_or_script_that_does_not_run_the_gate_needs_nobody(project):
    files = {".travis.yml": "script: pytest\n", "ci/lint.sh": "# Run aep-gate check too.\naep-gate validate\n"}
    project("gate.docs").commit(files).check().passes()


def move_submodule(repo, path, digit):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},{path}")
    repo.git("commit", "-qm", "Move the submodule")
    return repo


@pytest.mark.parametrize(
    ("match", "profiles"),
    [
        ("/third/crypto/**", ["gate.standard"]),
        ("/third/crypto/", ["gate.standard"]),
        ("crypto/", ["gate.standard"]),
        ("/third/crypto", ["gate.standard"]),
        ("/third/crypto/src/*.c", ["gate.standard", "gate.docs"]),
        ("/third/**/*.c", ["gate.standard", "gate.docs"]),
        ("/third/**, !/third/crypto/**", ["gate.docs"]),
        ("/third/cryptography/**, *.c, /third/*.c", ["gate.docs"]),
    ],
)
def test_a_rule_for_a_folder_applies_to_the_submodule_there(project, match, profiles):
    repo = project("gate.docs", f"paths: [{{match: '{match}', profile: gate.standard}}]\n")
    assert move_submodule(repo, "third/crypto", "1").check("--no-run").json["profiles"] == profiles
    repo.git("branch", "-f", "main")
    assert move_submodule(repo, "third/crypto", "2").check("--no-run").json["profiles"] == profiles


def test_a_file_is_not_the_folder_of_its_name(project):
    repo = project("gate.standard", "paths: [{match: /docs/**, profile: gate.docs}]\n")
    assert repo.commit({"docs": ""}).check("--no-run").json["profiles"] == ["gate.standard"]
