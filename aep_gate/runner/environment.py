"""The environment variables that a step is given."""

import os
import re
import sys
from collections.abc import Sequence
from functools import cache

_FORGES = "GITHUB|GH|GITLAB|GLAB|GL|GITEA|FORGEJO|BITBUCKET"
_KINDS_OF_TOKEN = "ENTERPRISE|API|AUTH|OAUTH|ACCESS|PRIVATE|PERSONAL|PERSONAL_ACCESS|MCP_SERVER|CODESPACE|STEP_OIDC"
_FORGE_TOKENS = (
    rf"({_FORGES})_(({_KINDS_OF_TOKEN})_)?(TOKEN|PAT)",
    # Copilot's cloud agent has these in the place of GITHUB_TOKEN.
    r"GITHUB_COPILOT_(.*_)?TOKEN",
    r"INPUT_TOKEN|ACTIONS_(RUNTIME|ID_TOKEN_REQUEST)_TOKEN",
    r"CI_JOB_(TOKEN|JWT(_V[0-9])?)|CI_(REGISTRY|DEPLOY|DEPENDENCY_PROXY)_PASSWORD",
    r"BITBUCKET_APP_PASSWORD|SYSTEM_ACCESSTOKEN|AZURE_DEVOPS_EXT_PAT",
)
_AGENT_TOKENS = (
    r"(CLAUDE_CODE|COPILOT|GEMINI_CLI)_(.*_)?TOKEN",
    r"(CODEX|CURSOR)_(API_KEY|(AUTH|ACCESS)_TOKEN)",
    r"ANTHROPIC_AUTH_TOKEN",
)
"""What a coding agent signs in with. A key such as OPENAI_API_KEY may be the project's own, and is not among them."""
_ALL_TOKENS = (*_FORGE_TOKENS, *_AGENT_TOKENS)

_WITHHELD = (
    # Git sets these for a hook. They would point a step's own git commands at the user's repository.
    r"GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|QUARANTINE_PATH)",
    r"GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE)",
    r"GIT_(NO_REPLACE_OBJECTS|EXEC_PATH|EDITOR|REFLOG_ACTION|AUTHOR_DATE)|GITHEAD_.*",
    # The hook runner sets these.
    r"PRE_COMMIT|PRE_COMMIT_((FROM|TO)_REF|(LOCAL|REMOTE)_BRANCH|REMOTE_(NAME|URL)|ORIGIN|SOURCE)",
    # These hold credentials, or reach the agent that signs for a person.
    r"GIT_CONFIG|GIT_CONFIG_(PARAMETERS|COUNT|KEY_[0-9]+|VALUE_[0-9]+)|GIT_ASKPASS|SSH_AUTH_SOCK",
    r"ACTIONS_(RUNTIME|ID_TOKEN|CACHE|RESULTS)_.*",
    # Through these files a step could set the job's outputs.
    r"GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)",
)
_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_SHORTEST_TOKEN = 8
"""A shorter value, such as `test` or `ollama`, is a stand-in, and is also a part of innocent paths and variables."""

_WITHOUT_RESULT_CACHES = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true"}
_GRADLE_WITHOUT_ITS_CACHE = "-Dorg.gradle.caching=false"


def _values_of(tokens: Sequence[str]) -> list[str]:
    """The values of the variables that these patterns name. The longest is first, since it may hold another."""
    names = re.compile("|".join(tokens))
    values = [value.strip() for name, value in os.environ.items() if names.fullmatch(name)]
    return sorted((value for value in values if len(value) >= _SHORTEST_TOKEN), key=len, reverse=True)


@cache
def _secrets() -> list[str]:
    return _values_of(_ALL_TOKENS)


def redact(text: str) -> str:
    for token in _secrets():
        text = text.replace(token, "***")
    return text


def step_environment() -> dict[str, str]:
    """The user's environment without any token, and with the result caches of build tools turned off.

    Such a cache replays an old result when the inputs that a task declares are the same, whatever else has changed.
    """
    environment = {**_environment_without(_ALL_TOKENS), **_WITHOUT_RESULT_CACHES}
    # Of two values for one property, the later one counts.
    environment["GRADLE_OPTS"] = f"{environment.get('GRADLE_OPTS', '')} {_GRADLE_WITHOUT_ITS_CACHE}".lstrip()
    return environment


def harness_environment() -> dict[str, str]:
    """The user's environment without the forge's tokens, for a coding agent, which needs its own."""
    return _environment_without(_FORGE_TOKENS)


def _environment_without(tokens: Sequence[str]) -> dict[str, str]:
    """Leaves out these tokens, any variable that holds one of them, and what git and the hook runner added."""
    withheld = re.compile("|".join((*_WITHHELD, *tokens)))
    secrets = _values_of(tokens)
    environment = {}
    for name, value in os.environ.items():
        holds_a_token = any(secret in value for secret in secrets)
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
