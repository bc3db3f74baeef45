"""Whole answers, remembered by what they depend on, so that asking again imports nothing heavy.

`validate --staged` depends on the staged documents. `check` depends on the refs, and on the index if it is staged.
"""

import os
import sys

from aep_gate.cli import output

_HOME = ".engineering"
_SETTINGS = (
    "CI_DEFAULT_BRANCH",
    "CI_COMMIT_REF_NAME",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "GITHUB_EVENT_PATH",
    "PATH",
)

_question: tuple[str, object, str] | None = None
"""The cache's folder, the key and the staged tree, as they were before the command began."""


def recall(words: list[str]) -> int | None:
    """Prints the remembered answer and gives its exit status, if there is one."""
    global _question
    validates = words[:1] == ["validate"] and "--staged" in words
    if not validates and words[:1] != ["check"] and words != ["hook", "status"]:
        return None
    # FETCH_HEAD, reflogs and the like change without any ref changing.
    if "--no-cache" in words or any("_HEAD" in word or "@" in word for word in words):
        return None
    from aep_gate.git.cache import Cache, in_ci
    from aep_gate.git.command import Git

    git = Git()
    tree = "" if in_ci() or (words[0] == "check" and "--staged" not in words) else git.ask("write-tree")
    subject = (f"{tree}:{_HOME}",) if validates else ("HEAD", "--symbolic-full-name", "HEAD")
    answer = (
        None
        if in_ci() or tree is None
        else git.ask("rev-parse", "--git-common-dir", "--git-path", "MERGE_HEAD", *subject)
    )
    if answer is None or tree is None:
        return None
    folder, merge_head, *state = answer.split("\n")
    if not validates:
        if os.path.exists(merge_head):
            return None
        refs = git.ask("for-each-ref", "--format=%(refname) %(objectname) %(symref)") or ""
        state += [tree, refs, *(os.environ.get(name, "") for name in _SETTINGS)]
    key = (words, state, output.screen())
    _question = (folder, key, tree)
    header, _, text = (Cache(folder).get(key) or b"").partition(b"\n")
    if not header:
        return None
    status, listing, *places = os.fsdecode(header).split("\0")
    if places and listing != _listing(tree, places):
        return None
    sys.stdout.write(text.decode(errors="surrogatepass"))
    return int(status)


def _listing(tree: str, places: list[str]) -> str:
    from aep_gate.git.command import Git

    return (Git().ask("ls-tree", "--full-tree", "--object-only", tree, "--", *places) or "").replace("\n", " ")


def remember(text: str, status: int, places: tuple[str, ...] = ()) -> None:
    """`places` are where the project keeps documents. Those outside its home folder are checked on recall."""
    if _question:
        from aep_gate.git.cache import Cache

        folder, key, tree = _question
        outside = [place for place in places if not place.startswith(f"{_HOME}/")]
        header = os.fsencode("\0".join((str(status), _listing(tree, outside) if outside else "", *outside)))
        Cache(folder).put(key, header + b"\n" + text.encode(errors="surrogatepass"))
