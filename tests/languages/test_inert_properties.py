"""Random edits. Whenever the gate calls one inert, the language's own implementation must agree."""

import ast
import itertools
import json
import random
import re
import subprocess
import warnings

import pytest

from aep_gate.languages.registry import parse
from support.adoption import needs

PYTHON = """
import os
def price(items, rate=0.5, *, rounded=True):
    total, (first, *rest) = 0, items
    for item in items[1:]:
        if not item.free and (item.cost > 10 or item.tax <= 2):
            total += -item.cost ** 2 * (1 + rate) // 3
            continue
        total -= item.count[0,] ^ 1 & 2 | 4 << 1
    try:
        assert total >= 0, "negative # total"
    finally:
        log(f"{total!r:>5} of", b"x", (first,), [a for a in rest if a], lambda: (yield))
    return round(total) if rounded else total, None
"""
PIECES = [
    "(",
    ")",
    ",",
    " ",
    "\n",
    "    ",
    "#",
    "'",
    '"',
    "\\\n",
    ";",
    "-",
    "not ",
    "*",
    "\t",
    "\r",
    "\f",
    "r",
    "=",
    ":",
]


def edited(text, chance, pieces):
    for _ in range(chance.randint(1, 2)):
        at, other = sorted(chance.choice([*re.finditer(r"\b|(?<=\W)", text)]).start() for _ in range(2))
        near = min(other, at + chance.randint(1, 25))
        text = chance.choice(
            [
                text[:at] + chance.choice(pieces) + text[at:],
                text[:at] + text[at + 1 :],
                f"{text[:at]}({text[at:near]}){text[near:]}",
                text[:at] + re.sub(r"\(([^()]*)\)", r" \1 ", text[at:], count=1),
                text[:at] + text[at:].replace("\n    ", "\n", 1),
            ]
        )
    return text


def python_tree(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(text))
    except SyntaxError:
        return None


def test_python_agrees_with_its_own_parser():
    chance, original, inert = random.Random(1), parse("a.py", PYTHON.encode()), 0
    for _ in range(1500):
        text = edited(PYTHON, chance, PIECES)
        source = parse("a.py", text.encode())
        if source.behaves_like(original):
            inert += 1
            assert python_tree(text) == python_tree(PYTHON), text
    assert inert > 50


def expression(chance, operators, prefixes, depth=3):
    """The same tokens twice, each time with other brackets."""
    if not depth:
        return [chance.choice("abcd")] * 2
    left, right = (expression(chance, operators, prefixes, chance.randint(0, depth - 1)) for _ in range(2))
    operator, prefix = chance.choice(operators), chance.choice(["", "", *prefixes])
    forms = [f"{prefix}{one} {operator} {other}" for one, other in zip(left, right, strict=True)]
    return [f"({form})" if chance.random() < 0.4 else form for form in forms]


def inert_pairs(path, template, operators, prefixes, count):
    chance, pairs = random.Random(path), []
    for _ in range(count):
        one, other = expression(chance, operators.split(","), prefixes)
        first, second = (parse(path, (template % each).encode()) for each in (one, other))
        if one != other and first.behaves_like(second):
            pairs.append((one, other))
    assert len(pairs) > count // 10
    return pairs


def test_brackets_in_python():
    operators = "+,-,*,/,//,%,**,@,<<,&,^,|,<,==,in,is not,and,or,if e else"
    for one, other in inert_pairs("a.py", "x = %s\n", operators, ["-", "~", "not ", "await ", "lambda: "], 3000):
        # `a and (b and c)` and `a and b and c` are one to the evaluator, and two to the parser.
        if not re.search(r"\b(and|or)\b.*\b\1\b", one) and python_tree(one) and python_tree(other):
            assert python_tree(one) == python_tree(other), (one, other)


@needs("node")
@pytest.mark.parametrize("path", ["a.js", "a.ts"])
def test_brackets_in_javascript(path):
    operators = "+,-,*,/,%,**,<<,>>>,&,^,|,<=,==,!==,&&,||,??,? b :"
    pairs = inert_pairs(path, "x = %s;", operators, ["-", "~", "!", "typeof ", "void "], 3000)
    script = """
        const inputs = [[2, 3, 5, 7], [0, 1, null, 4], [7, 0, 2, -3], [null, 6, 0, 1], [3, 2, 1, 0]];
        const run = (text) => String(inputs.map((input) => Function(..."abcd", `return ${text}`)(...input)));
        const differ = ([one, other]) => { try { return run(one) !== run(other) } catch { return false } };
        console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).filter(differ)));
    """
    done = subprocess.run(["node", "-e", script], input=json.dumps(pairs), capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == []


PRECEDENCE = {
    "a.go": ("package a\nvar x = %s\n", "||; &&; == != < <= > >=; + - | ^; * / % << >> & &^"),
    "a.rs": ("const X: T = %s;", "||; &&; == != <= >=; |; ^; &; << >>; + -; * / %"),
    "A.java": ("class A { int x = %s; }", "||; &&; |; ^; &; == !=; <= >=; << >> >>>; + -; * / %"),
}


@pytest.mark.parametrize("path", PRECEDENCE)
def test_brackets_in_compiled_languages_follow_their_specifications(path):
    template, levels = PRECEDENCE[path]
    rank = {operator: level for level, group in enumerate(levels.split(";")) for operator in group.split()}
    for one, other in itertools.product(rank, repeat=2):
        forms = (f"a {one} b {other} c", f"(a {one} b) {other} c", f"a {one} (b {other} c)")
        bare, left, right = (parse(path, (template % form).encode()) for form in forms)
        binds_left = rank[one] >= rank[other]
        assert (left.behaves_like(bare), right.behaves_like(bare)) == (binds_left, not binds_left), forms[0]


SAMPLES = {
    "a.ts": "export const f = async (a, [b, c]) => { if (a?.b >= 1 && !c) throw new E(`x ${a}`, 'y z'); return {a, b} }",
    "a.go": 'package a\nfunc f(a []int) (n int) { for i := range a { if a[i] >= 1 { n += g("x y", &a) } }; return -n }\n',
    "a.rs": 'pub fn f(a: &mut [u8]) -> u8 { for x in a.iter() { if *x >= 1 { m!("x y", x)?; } } match a { [b] => *b } }',
    "A.java": 'class A { static int f(int[] a) { for (int x : a) { if (x >= 1) g("x y", x++); } return -a[0]; } }',
}


@pytest.mark.parametrize("path", SAMPLES)
def test_no_word_number_or_operator_can_be_changed_or_dropped_unseen(path):
    text = SAMPLES[path]
    original = parse(path, text.encode())
    assert original.is_well_formed
    for token in re.finditer(r"\w+|[-+*&!>=?]|(?<=[xy]) (?=[yz$])", text):
        for replacement in ("", "q", "+"):
            source = parse(path, (text[: token.start()] + replacement + text[token.end() :]).encode())
            assert replacement == token[0] or not source.behaves_like(original), token
