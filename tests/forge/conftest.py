import pytest

from support.github import GitHub
from support.pulls import REVIEWED, Pull
from support.repos import FEATURE


@pytest.fixture
def github():
    with GitHub() as simulator:
        yield simulator


@pytest.fixture
def pull(project, github, tmp_path):
    """A pull request that needs one approval and no check."""
    return Pull(project("house", "agents: [sam]\n", REVIEWED).commit(FEATURE), github, tmp_path)
