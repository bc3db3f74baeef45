"""Each way in which there is no range has a type of its own."""

import pytest

from aep_gate.forge.local import Local
from aep_gate.gate.commit_range import find_range
from aep_gate.gate.request import Request
from aep_gate.git import errors
from aep_gate.git.repository import Repository
from support.repos import Repo


def test_each_case_raises_its_own_type(tmp_path):
    repo = Repo.new(tmp_path)

    def raises(kind, **request):
        with pytest.raises(kind):
            find_range(Repository(str(tmp_path)), Request(**request), Local())

    raises(errors.NoBaseError)
    repo.commit({"a": "1\n"}).git("switch", "-qc", "work")
    repo.commit({"a": "2\n"}).on_main({"a": "3\n"})
    raises(errors.ConflictError)
    raises(errors.UnknownRevisionError, base="nowhere")
    repo.git("switch", "-q", "--orphan", "alone")
    repo.commit({"b": ""})
    raises(errors.NoSharedHistoryError)
    repo.git("branch", "-m", "main", "trunk")
    raises(errors.NoBaseError)
