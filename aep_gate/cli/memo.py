"""Whole answers, kept by what they depend on, so that asking again imports nothing heavy.

`validate --staged` depends on the staged documents. `check` depends on the refs, and on the index if it is staged. An
answer is kept only if no command ran for it, and counts only while each remembered pass that it used still does.
"""

import os
import sys
from collections.abc import Sequence

from aep_gate.cli import output
from aep_gate.git.cache import Cache, in_ci
from aep_gate.git.command import Git

_HOME = ".engineering"
_FORGE_VARIABLES = ("CI_", "GITHUB_", "GITLAB_")


class _Question:
    """As it stood before the command began. Importing NamedTuple would add a tenth to a repeated question."""

    def __init__(self, common_dir: str, root: str, key: object, staged_tree: str) -> None:
        self.common_dir = common_dir
        self.root = root
        self.key = key
        self.staged_tree = staged_tree


_asked: _Question | None = None


def recall(words: list[str]) -> int | None:
    """Prints the kept answer and gives its exit status, if there is one."""
    global _asked
    _asked = _question(words)
    stored = Cache(_asked.common_dir).get(_asked.key) if _asked else None
    if not _asked or not stored:
        return None
    header, _, text = stored.partition(b"\n")
    status, passes, listing, *places = os.fsdecode(header).split("\0")
    if places and listing != _listing(_asked.staged_tree, places):
        return None
    if passes and not _still_count(_asked, passes.split(",")):
        return None
    sys.stdout.write(text.decode(errors="surrogatepass"))
    return int(status)


def remember(text: str, status: int, places: Sequence[str] = (), passes: Sequence[str] = ()) -> None:
    """`places` are where the project keeps documents, and `passes` are the keys of the remembered passes used."""
    if _asked:
        outside = [place for place in places if not place.startswith(f"{_HOME}/")]
        listing = _listing(_asked.staged_tree, outside) if outside else ""
        header = os.fsencode("\0".join((str(status), ",".join(passes), listing, *outside)))
        Cache(_asked.common_dir).put(_asked.key, header + b"\n" + text.encode(errors="surrogatepass"))


def _question(words: list[str]) -> _Question | None:
    """None for a command whose answer is not kept."""
    validates = words[:1] == ["validate"] and "--staged" in words
    judges = words[:1] == ["check"] or words == ["hook", "status"]
    # FETCH_HEAD, reflogs and the like change without any ref changing, and the work tree does too.
    names_no_ref = any("_HEAD" in word or "@" in word or word == "--work-tree" for word in words)
    if not (validates or judges) or names_no_ref or "--no-cache" in words or in_ci():
        return None
    git = Git()
    reads_the_index = words[0] != "check" or "--staged" in words
    tree = git.ask("write-tree") if reads_the_index else ""
    if tree is None:
        return None
    subject = (f"{tree}:{_HOME}",) if validates else ("HEAD", "--symbolic-full-name", "HEAD")
    answer = git.ask("rev-parse", "--git-common-dir", "--show-toplevel", "--git-path", "MERGE_HEAD", *subject)
    if answer is None:
        return None
    common_dir, root, merge_head, *state = answer.split("\n")
    if judges:
        if os.path.exists(merge_head):
            return None
        state += [tree, git.ask("for-each-ref", "--format=%(refname) %(objectname) %(symref)") or ""]
        state += [f"{name}={value}" for name, value in sorted(os.environ.items()) if name.startswith(_FORGE_VARIABLES)]
    return _Question(common_dir, root, (words, state, output.screen()), tree)


def _listing(tree: str, places: Sequence[str]) -> str:
    return (Git().ask("ls-tree", "--full-tree", "--object-only", tree, "--", *places) or "").replace("\n", " ")


def _still_count(question: _Question, keys: Sequence[str]) -> bool:
    from aep_gate.runner.passes import Passes
    from aep_gate.runner.surroundings import Surroundings

    passes = Passes(question.common_dir, Surroundings(Git(question.root)))
    return all(passes.look_up(key) is not None for key in keys)
