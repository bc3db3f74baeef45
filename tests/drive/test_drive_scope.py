import json
import os
import random
import re
import sys
from pathlib import Path

import pytest

from aep_gate.guard.policy import matches
from support.driving import AGENT, HARNESS, PASSING, bash_call, course, drive, edit_call, ends, events, llm, write_call
from support.repos import CONFIG, FEATURE, artifact, task

STORY = ".engineering/planning/story/one.md"
SCOPE = [("free/**", "allowed"), ("calc.py", "partial-only"), (".engineering/**", "allowed"), ("**", "denied")]
PARTIAL, DENIED = "scope rule 2 (calc.py: partial-only)", "scope rule 4 (**: denied)"


@pytest.fixture
def scoped(project):
    files = {**course(implement=[llm(*SCOPE)], verify=[PASSING]), **artifact("one", "story", "draft", "Text.\n")}
    return project(config=HARNESS, files=files).commit(task())


def test_each_scope_word_by_tool_call(scoped):
    (scoped.path / "free").mkdir()
    (scoped.path / "free/link").symlink_to("../README.md")
    calls = {
        "a": (write_call("free/new.py"), ""),
        "b": (edit_call("calc.py", "a + b", "b + a"), ""),
        "c": (write_call("calc.py"), PARTIAL),
        "d": (edit_call("calc.py", "def add(a, b):\n    return b + a\n", "x = 1\n"), PARTIAL),
        "e": (write_call("new.py"), DENIED),
        "f": (edit_call("README.md", "Calc", "Mine"), DENIED),
        "g": (write_call("free/../README.md"), DENIED),
        "h": (write_call("free/link"), DENIED),
        "i": (write_call("../outside.py"), "scope"),
        "j": (edit_call(STORY, "draft\n---\n# one", "proposed\n---\n# two"), "planning front matter"),
        "k": (edit_call(STORY, "Text.", "More."), ""),
        "l": (write_call(CONFIG), f"protected {CONFIG}"),
        "m": (write_call(".engineering/tasks/T-1.yaml"), "protected .engineering/tasks/T-1.yaml"),
    }.values()
    ends(drive(scoped, "run", calls=[call for call, _ in calls]), "complete")
    asked = [each for each in events(scoped, "request", "refusal") if each["by"] == "guard"]
    assert [each["rule"] * (each["event"] == "refusal") for each in asked] == [rule for _, rule in calls]
    assert "may write: free/**, calc.py" in asked[4]["detail"]
    assert events(scoped, "step")[0]["changed"] == [STORY, "calc.py", "free/new.py"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("mkdir free && echo x > free/new.py", None),
        ("echo '# more' >> calc.py", None),
        ("echo 'x = 1' > calc.py", PARTIAL),
        ("rm calc.py", PARTIAL),
        ("echo x >> README.md", DENIED),
        ("mkdir free && mv README.md free/", DENIED),
        ("echo x > new.py && git add -A && git commit -qm x", DENIED),
        ("git update-index --assume-unchanged README.md && echo x >> README.md", DENIED),
        (f"echo '# x' >> {CONFIG}", f"protected {CONFIG}"),
        (f"head -n 4 {STORY} > ../cut && mv ../cut {STORY}", "planning front matter"),
    ],
)
def test_each_scope_word_by_shell_command(scoped, line, rule):
    shown = ends(drive(scoped, "run", calls=[bash_call(line)]), "stopped" if rule else "complete")
    assert [each["rule"] for each in events(scoped, "violation")] == ([rule] if rule else [])
    assert rule in (None, shown["rule"])


def test_a_violation_deletes_nothing_and_stands_until_it_is_undone(scoped):
    scoped.write({"mine.txt": "Uncommitted, and there before the step.\n"})
    ends(drive(scoped, "run", calls=[bash_call("echo x > new.py")]), "stopped")
    assert scoped.read("new.py") == "x\n"
    assert ends(drive(scoped, "resume"), "stopped")["rule"] == DENIED
    (scoped.path / "new.py").unlink()
    ends(drive(scoped, "resume"), "complete")
    assert scoped.git("status", "--porcelain") == "?? mine.txt"


def test_a_harness_that_fails_stops_the_run_and_gives_no_record(scoped):
    assert (
        "harness scripted: exit status 1" in ends(drive(scoped, "run", calls=[bash_call("false")]), "stopped")["reason"]
    )
    assert not any("records" in each for each in events(scoped))


def test_claude_code_gets_the_prompt_the_guard_and_only_the_allowed_tools(project, tmp_path):
    stand_in = tmp_path / "bin/claude"
    stand_in.parent.mkdir()
    stand_in.write_text(f"#!{sys.executable}\n{AGENT.read_text()}")
    stand_in.chmod(0o755)
    model = {"kind": "llm", "prompt": "Do the work.", "skills": ["planning"]}
    limits = "constraints:\n  capabilities: {deny: [command.execute, network.read]}\n"
    repo = project(files=course(implement=[model], verify=[PASSING])).commit({**FEATURE, **task(more=limits)})
    calls = [bash_call("touch ran"), bash_call("true"), write_call("new.py")]
    done = ends(drive(repo, "run", calls=calls, env={"PATH": f"{stand_in.parent}:{os.environ['PATH']}"}), "complete")

    transcript = Path(done["directory"], events(repo, "step")[0]["transcript"]).read_text()
    launch, *answers = map(json.loads, transcript.splitlines())
    words = launch["words"]
    assert words[0] == "--print" and words[words.index("--permission-mode") + 1] == "dontAsk"
    assert words[words.index("--tools") + 1] == "Read,Glob,Grep,Write,Edit,NotebookEdit,Bash,Skill"
    assert [word for word in words[words.index("--allowedTools") :] if "Bash" in word] == ["Bash(true:*)"]
    assert all(text in launch["given"] for text in ("Do the work.", "Double numbers", "? tests.unit.failed == 0"))
    assert "task T-1 rule command-execute-denied" in answers[0]["refused"]
    assert [each["refused"] for each in answers[1:]] == ["", ""]
    assert [(repo.path / name).exists() for name in ("ran", "new.py")] == [False, True]


def test_globs_agree_with_a_plain_translation():
    chance = random.Random(6)
    for _ in range(3000):
        parts = chance.choices(["a", "b", "*", "a*", "**"], k=chance.randint(1, 4))
        path = "/".join(chance.choices(["a", "b", "ab", ".a"], k=chance.randint(1, 4)))
        pieces = ["([^/]+/)*" if part == "**" else part.replace("*", "[^/]*") + "/" for part in parts]
        pattern = "".join(pieces) + "[^/]+/" * (parts[-1] == "**")
        assert matches("/".join(parts), path) == bool(re.fullmatch(pattern, path + "/")), (parts, path)
