"""The environment variables that a step is given."""

import os
import re
import sys

TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_JOB_JWT")

_WITHHELD = (
    # Git sets these for a hook. They would point a step's own git commands at the user's repository.
    r"GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|QUARANTINE_PATH)",
    r"GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE)",
    r"GIT_(NO_REPLACE_OBJECTS|EXEC_PATH|EDITOR|REFLOG_ACTION|AUTHOR_DATE)|GITHEAD_.*",
    # The hook runner sets these.
    r"PRE_COMMIT|PRE_COMMIT_((FROM|TO)_REF|(LOCAL|REMOTE)_BRANCH|REMOTE_(NAME|URL)|ORIGIN|SOURCE)",
    # These hold credentials, or reach the agent that signs for a person.
    r"GIT_CONFIG|GIT_CONFIG_(PARAMETERS|COUNT|KEY_[0-9]+|VALUE_[0-9]+)|GIT_ASKPASS|SSH_AUTH_SOCK|INPUT_TOKEN",
    r"ACTIONS_(RUNTIME|ID_TOKEN|CACHE|RESULTS)_.*",
    # Through these files a step could set the job's outputs.
    r"GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)",
)
_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_SHORTEST_TOKEN = 4


def _tokens() -> list[str]:
    values = [os.environ.get(name, "").strip() for name in TOKEN_VARIABLES]
    return [value for value in values if len(value) >= _SHORTEST_TOKEN]


def redact(text: str) -> str:
    for token in _tokens():
        text = text.replace(token, "***")
    return text


def step_environment() -> dict[str, str]:
    """The user's environment, without the forge's tokens and without what git and the hook runner added."""
    withheld = re.compile("|".join((*_WITHHELD, *TOKEN_VARIABLES)))
    tokens = _tokens()
    environment = {}
    for name, value in os.environ.items():
        holds_a_token = any(token in value for token in tokens)
        if not holds_a_token and not withheld.fullmatch(name):
            environment[name] = value
    if any(os.path.exists(os.path.join(sys.prefix, mark)) for mark in _HOOK_ENVIRONMENT_MARKS):
        _leave_the_hooks_environment(environment)
    return environment


def _leave_the_hooks_environment(environment: dict[str, str]) -> None:
    """The hook runner puts the gate's own environment first, and the project's tools are not in it."""
    own = os.path.realpath(sys.prefix)
    folders = environment.get("PATH", "").split(os.pathsep)
    others = [folder for folder in folders if os.path.dirname(os.path.realpath(folder)) != own]
    environment["PATH"] = os.pathsep.join(others)
    environment.pop("VIRTUAL_ENV", None)
