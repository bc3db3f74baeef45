"""Finds the forge from the environment. No other package asks the environment where the gate is running."""

import os
from collections.abc import Mapping

from aep_gate.forge import gitlab
from aep_gate.forge.github import environment as github
from aep_gate.forge.local import Local
from aep_gate.forge.protocol import Forge


def job_forge(environment: Mapping[str, str] = os.environ) -> Forge:
    """For commands that judge the change that a CI job was started for. Outside CI, that is the checkout."""
    if _has_any(environment, github.MARKS):
        from aep_gate.forge.github.forge import GitHub

        return GitHub(github.read_job(environment))
    return gitlab.GitLab(environment) if _has_any(environment, gitlab.MARKS) else checkout_forge(environment)


def checkout_forge(environment: Mapping[str, str] = os.environ) -> Forge:
    """For commands that are about the checkout wherever they run: the hooks, signing and `drive`."""
    if _has_any(environment, gitlab.MARKS):
        return gitlab.checkout(environment)
    return Local(access=github.read_job(environment).access)


def _has_any(environment: Mapping[str, str], names: tuple[str, ...]) -> bool:
    return any(environment.get(name) for name in names)
