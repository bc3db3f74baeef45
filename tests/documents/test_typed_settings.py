"""Values in gate.yaml that YAML reads otherwise than they were meant."""

import random

import pytest

from aep_gate.documents.config import GateConfig
from aep_gate.documents.parsing import parse
from aep_gate.documents.patterns import matcher, read_patterns
from aep_gate.documents.source import Source
from aep_gate.guard.policy import Policy, capabilities_of


def parsed(text):
    return parse(GateConfig, Source("gate.yaml", f"version: aep-gate/1\n{text}\n".encode()))


@pytest.mark.parametrize(
    ("value", "matched", "unmatched"),
    [
        ("/a.py, /b.py", ["a.py", "b.py"], ["c.py", "x/b.py"]),
        ("/a.py,/b.py;/c", ["a.py", "b.py", "c/d"], []),
        ("/a /b", ["a/x", "b/x"], []),
        ("src/a.py src/b.py", ["src/a.py", "src/b.py"], []),
        ("'*.md *.rst'", ["x/a.md", "b.rst"], []),
        ("Makefile, Dockerfile", ["Makefile", "x/Dockerfile"], []),
        ("|\n    # Money.\n    /a/  # Why.\n    - /b/**\n\n    !/b/c.py", ["a/x", "b/x"], ["b/c.py"]),
        (">\n    /a.py\n    /b.py", ["a.py", "b.py"], []),
        ("\n    - /a.py,\n    - ' /b.py'", ["a.py", "b.py"], []),
        ("/docs/User Guide/**", ["docs/User Guide/a"], ["docs/User/a", "Guide/a"]),
        ("/docs/Node.js guide.md", ["docs/Node.js guide.md"], ["guide.md", "docs/Node.js"]),
        ("/docs/Chapter *.md", ["docs/Chapter 1.md"], ["a.md"]),
        ("/data/a,b.csv", ["data/a,b.csv"], []),
        ("/data/a\\,b.csv", ["data/a,b.csv"], ["b.csv"]),
        ("/x[a,b].py", ["xa.py"], ["x"]),
        ("/app/[id]/**", ["app/[id]/page.tsx"], []),
        ("/pages/[...slug].tsx", ["pages/[...slug].tsx"], []),
        ("/app/(shop)/**", ["app/(shop)/a"], []),
    ],
)
def test_patterns_are_read_as_they_were_meant(value, matched, unmatched):
    (rule,) = parsed(f"paths:\n- match: {value}").require().paths
    assert list(filter(matcher(rule.match), [*matched, *unmatched])) == matched
    assert parsed(f"tests: {value}").require().tests == rule.match


def test_a_plain_pattern_is_left_as_it_is():
    chance = random.Random(3)
    for _ in range(300):
        parts = chance.choices(["a", "src", "*", "**", "*.py", "[Dd]ocs", "a?", "v1.2"], k=chance.randint(1, 4))
        pattern = chance.choice(["", "/", "!"]) + "/".join(parts) + chance.choice(["", "/"])
        assert read_patterns([pattern]) == (pattern,)


@pytest.mark.parametrize(
    ("pattern", "saying"),
    [
        ("/a.py, ./b.py", "no `./`"),
        ("../src/**", "no `./`"),
        ("/", "every file"),
        (" ", "every file"),
        ("# Later", "comment"),
        ("^src/.*\\.py$", "regular expression"),
        ("/src/(a|b)/", "regular expression"),
        ("src\\auth", "between folders"),
        ("src\\*", "between folders"),
        ("*.{js,ts}", "each choice"),
        ("/src/[ab", "close the"),
        ("!/vendor/", "put `**` first"),
    ],
)
def test_a_pattern_that_cannot_match_is_refused_with_the_cause(pattern, saying):
    (problem,) = parsed(f"paths:\n- match: '{pattern}'").problems
    assert (problem.code, problem.line) == ("invalid_pattern", 3)
    assert saying in problem.hint


@pytest.mark.parametrize("value", ["one, two", "one two", "'@one;two'", "|\n  one\n  - two", "['one,two']"])
def test_names_are_read_as_a_list(value):
    config = parsed(f"agents: {value}\nself_approval: {value}\nrelease_branches: {value}").require()
    for names in (config.agents, config.self_approval, config.release_branches):
        assert {"one", "two"} <= {name.removeprefix("@") for name in names}


def test_a_full_name_grants_nothing_to_its_words():
    (names,) = parsed("approvers: {security: ['Rae Smith', 'Sam <sam@example.com>']}").require().approvers.values()
    assert set(names) == {"Rae Smith", "Sam <sam@example.com>", "sam@example.com"}


def test_a_group_of_agents_is_refused():
    assert [len(parsed(f"agents: ['{name}']").problems) for name in ("*-bot", "@org/bots", "*[bot]")] == [1, 1, 0]


def test_release_branches_are_compared_by_their_short_names():
    config = parsed("release_branches: [refs/heads/v1, origin/v2, release/]").require()
    assert {"v1", "v2", "release/*"} <= set(config.release_branches)


@pytest.mark.parametrize(
    ("pattern", "tool", "argument", "other"),
    [
        ("Bash(kubectl apply:*)", "Bash", "kubectl apply -f a", "kubectl get"),
        ("bash (kubectl *)", "Bash", "kubectl get", "ls"),
        ("Bash(helm *), Bash(kubectl *)", "Bash", "kubectl get", "ls"),
        ("Bash(echo (a), b *)", "Bash", "echo (a), b c", "echo (a"),
        ("Edit(./deploy/)", "Edit", "deploy/a", "src/a"),
        ("Write(/deploy/**)", "Write", "deploy/a", "src/a"),
        ("WebFetch(domain:example.com)", "WebFetch", "https://example.com/a", "https://example.com.invalid/"),
        ("mcp__prod", "mcp__prod__restart", "", None),
        ("Edit|Write", "Write", "a", None),
    ],
)
def test_tool_patterns_are_read_in_claude_codes_spelling_too(pattern, tool, argument, other):
    (rule,) = parsed(f"tools: [{{match: '{pattern}', capability: production.write}}]").require().tools
    policy = Policy("", "", "", {}, [], [[each, rule.capability] for each in rule.match], [], [])
    assert "production.write" in capabilities_of(policy, tool, argument)
    assert other is None or "production.write" not in capabilities_of(policy, tool, other)
