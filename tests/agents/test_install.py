import json
import os
import random

import pytest

from aep_gate.agents.install import install_hooks
from aep_gate.agents.json_edits import with_member
from aep_gate.agents.settings import CLAUDE_SETTINGS, SETTINGS
from aep_gate.errors import GateError
from support.driving import call_text, write_call
from support.repos import CONFIG, run, write


def command(agent):
    return f"aep-gate hook stop --agent {agent} --time-limit 600 || exit 1"


def grouped(agent, timeout):
    return [{"hooks": [{"type": "command", "command": command(agent), "timeout": timeout}]}]


GUARD = {"type": "command", "command": "aep-gate guard || exit 2", "timeout": 120, "onFailure": "block"}
WRITTEN = {
    "claude-code": (
        ".claude/settings.json",
        {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [GUARD]}], "Stop": grouped("claude-code", 600)}},
    ),
    "codex": (".codex/hooks.json", {"hooks": {"Stop": grouped("codex", 600)}}),
    "gemini": (".gemini/settings.json", {"hooks": {"AfterAgent": grouped("gemini", 600_000)}}),
    "cursor": (
        ".cursor/hooks.json",
        {"version": 1, "hooks": {"stop": [{"command": command("cursor"), "timeout": 600, "loop_limit": 20}]}},
    ),
    "copilot": (
        ".github/hooks/aep-gate.json",
        {"version": 1, "hooks": {"agentStop": [{"type": "command", "bash": command("copilot"), "timeoutSec": 600}]}},
    ),
}


def installed(root, agent, saved):
    path = root / SETTINGS[agent].path
    write(root, {path: saved.encode()})
    install_hooks(root, agent)
    return path.read_bytes().decode()


def is_only_added_to(before, after):
    rest = iter(after)
    return all(character in rest for character in before)


def test_init_writes_each_agents_own_form_once(project):
    repo = project()
    options = [f"--agent={agent}" for agent in WRITTEN]
    for said in ("Added the stop hook", "already runs the stop hook"):
        answer = repo.gate("init", *options)
        assert (answer.status, answer.out.count(said)) == (0, len(WRITTEN)), answer
        for path, settings in WRITTEN.values():
            assert repo.read(path) == json.dumps(settings, indent=2) + "\n"


@pytest.mark.parametrize("agent", SETTINGS)
@pytest.mark.parametrize("indent", [2, 4, "\t", None])
@pytest.mark.parametrize(("mark", "line_break"), [("", "\n"), ("\ufeff", "\r\n")])
def test_other_hooks_the_order_of_keys_and_the_layout_stay(tmp_path, agent, indent, mark, line_break):
    def saved(settings):
        return mark + json.dumps(settings, indent=indent, ensure_ascii=False).replace("\n", line_break)

    event, theirs = SETTINGS[agent].event, {"hooks": [{"command": "mine // é"}]}
    settings = {"z": 1, "version": 1, "hooks": {event: [theirs], "PreToolUse": [theirs], "A": []}, "a": {}}
    after = installed(tmp_path, agent, saved(settings))
    for name, entries in WRITTEN[agent][1]["hooks"].items():
        settings["hooks"][name] += entries
    assert after == saved(settings)
    assert installed(tmp_path, agent, after) == after


def test_comments_and_spellings_stay(tmp_path):
    before = '// Ours\n{\n    "list": [1.50, "\\u00e9", "http://a"], /* a } */\n    "b": 1e3 // the last\n}\n'
    after = installed(tmp_path, "gemini", before)
    assert after.startswith(before.replace("1e3", "1e3,").removesuffix("}\n") + '    "hooks": {\n        "AfterAgent"')
    assert installed(tmp_path, "gemini", after) == after


def test_a_member_can_be_added_to_any_object_or_list():
    chance = random.Random(1)

    def value(depth):
        if depth == 0:
            return chance.choice([1, None, "}],", '"\\', "/* //"])
        members = [value(depth - 1) for _ in range(chance.randrange(3))]
        return chance.choice([members, {f"{number}:": member for number, member in enumerate(members)}])

    for _ in range(500):
        document = container = value(3)
        before, place = json.dumps(document, indent=chance.choice([None, 0, 3])), []
        while container and len(place) < 2 and chance.random() < 0.7:
            place.append(chance.choice(list(container) if isinstance(container, dict) else range(len(container))))
            container = container[place[-1]]
        key = "new" if isinstance(container, dict) else None
        after = with_member(before, place, key, {"a": [1]})
        if key:
            container[key] = {"a": [1]}
        else:
            container.append({"a": [1]})
        assert json.loads(after) == document
        assert is_only_added_to(before, after)


def test_a_guard_from_an_earlier_version_is_made_to_fail_closed(tmp_path):
    earlier = {"matcher": "*", "hooks": [{"type": "command", "command": "aep-gate guard || exit 2"}]}
    after = installed(tmp_path, "claude-code", json.dumps({"hooks": {"PreToolUse": [earlier]}}, indent=2))
    assert after == json.dumps(WRITTEN["claude-code"][1], indent=2)


def test_a_stop_hook_that_the_user_has_adjusted_is_kept(tmp_path):
    theirs = json.dumps({"version": 1, "hooks": {"stop": [{"command": "uv run aep-gate hook stop", "timeout": 9}]}})
    assert installed(tmp_path, "cursor", theirs) == theirs


def test_a_link_and_the_files_mode_stay(tmp_path):
    write(tmp_path, {"shared.json": " \n", ".codex/other": ""})
    (tmp_path / "shared.json").chmod(0o600)
    (tmp_path / ".codex/hooks.json").symlink_to("../shared.json")
    install_hooks(tmp_path, "codex")
    assert json.loads((tmp_path / "shared.json").read_text()) == WRITTEN["codex"][1]
    assert (tmp_path / ".codex/hooks.json").is_symlink()
    assert (tmp_path / "shared.json").stat().st_mode & 0o777 == 0o600


def test_hooks_that_are_switched_off_are_pointed_out(tmp_path):
    write(tmp_path, {CLAUDE_SETTINGS: '{"disableAllHooks": true}'})
    assert "remove `disableAllHooks`" in install_hooks(tmp_path, "claude-code")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"{,}", ":1: it is not JSON"),
        (b'{\n"a": 1,\n}', "a comma stands before the closing"),
        (b"{\n// mine\n}", ":2: it is not JSON: JSON has no comments"),
        (b"[]", "does not hold a JSON object"),
        (b'{"hooks": null}', "`hooks` is not an object"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (b'{\n"a": "\xe9"}', ":2: it is not UTF-8"),
        ("{}".encode("utf-16"), ":1: it is not UTF-8"),
        (b"[" * 100_000, "too deep"),
    ],
    ids=range(9),
)
def test_settings_that_cannot_be_read_are_named_and_left(tmp_path, saved, cause):
    write(tmp_path, {CLAUDE_SETTINGS: saved})
    with pytest.raises(GateError) as raised:
        install_hooks(tmp_path, "claude-code")
    assert raised.value.message.startswith(CLAUDE_SETTINGS)
    assert cause in raised.value.message
    assert (tmp_path / CLAUDE_SETTINGS).read_bytes() == saved


def test_a_folder_in_the_files_place_is_named(tmp_path):
    (tmp_path / CLAUDE_SETTINGS).mkdir(parents=True)
    with pytest.raises(GateError, match=r"cannot update \.claude/settings\.json: Is a directory"):
        install_hooks(tmp_path, "claude-code")


def test_the_guards_command_fails_closed(project):
    repo = project()
    call = call_text(write_call(CONFIG), repo.path)
    assert '"deny"' in run(["/bin/sh", "-c", GUARD["command"]], repo.path, stdin=call).out
    assert run(["/bin/sh", "-c", GUARD["command"]], repo.path, {"PATH": os.devnull}, call).status == 2
