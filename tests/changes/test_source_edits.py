"""How much syntax is kept for one change."""

from aep_gate.changes import source_edits
from aep_gate.git.change import Change
from aep_gate.git.repository import Repository
from support.repos import Repo

CODE = "def f(a):\n    return a + {}\n"


def test_inert_edits_take_no_room_and_the_others_are_marked_once_it_runs_out(tmp_path, monkeypatch):
    repo = Repo.new(tmp_path / "repo").commit({f"{name}.py": CODE.format(1) for name in "abcd"})
    comment, other = CODE.format("1  # one"), CODE.format(2)
    repo.commit({"a.py": comment, "b.py": other, "c.py": other, "d.py": comment})
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(source_edits, "_MOST_NODES", 40)
    change, budget = Change(Repository(), "HEAD~1", "HEAD"), source_edits.SyntaxBudget()
    edits = [source_edits.read_source_edit(change, file, bool, budget) for file in change.files]
    assert [edit.is_inert for edit in edits] == [True, False, False, True]
    assert [edit.is_beyond_limits for edit in edits] == [False, False, True, False]
    assert edits[2].added_lines == {2}
