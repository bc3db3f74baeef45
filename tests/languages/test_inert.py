"""Which edits leave a file's shape as it was. Calling one inert when it changes behaviour would be a false pass."""

import pytest

from aep_gate.languages.registry import parse


def is_inert(path, old, new):
    return parse(path, new.encode()).behaves_like(parse(path, old.encode()))


INERT = [
    ("a.py", "def f(a):\n    return a\n", 'def f(a):\n    """Gives a."""\n    # as is\n    return a  # noqa\n'),
    ("a.py", "x = f('a',b,[1,2])\n", 'x = f(\n    "a",\n    b,\n    [1, 2,],\n)\n'),
    ("a.py", "x = 'it\\'s' 'b'; y = 0XFF\n", 'x = "it\'sb"\ny = 0xff\n'),
    ("a.py", "def f():\n  if (a): return (1, 2)\n", "def f():\n    if a:\n        return 1, 2\n"),
    ("a.py", "x = a + \\\n    b\n", "x = (\n    a\n    + b\n)\n"),
    ("a.py", "x = 1\ny = f'{x}'\n", 'x = 1\r\ny = f"{x}"\r\n'),
    ("a.py", "class A():\n    pass\n", 'class A:\n    """Nothing."""\n'),
    ("a.py", "def f(a, b=1, *c):\n    d = a\n", "def f(a: int, b: int = 1, *c: str) -> None:\n    d: int = a\n"),
    ("a.py", "def f(a):\n    g(a)\n", "from typing import Any\nfrom pathlib import Path\ndef f(a: Path) -> Any:\n    g(a)\n"),
    ("a.py", "def f(a): g(a)\n", "from __future__ import annotations\ndef f(a: int | None): g(a)\n"),
    ("a.py", "from .m import a\ndef f(b): a(b)\n", "from .m import B, a\ndef f(b: B): a(b)\n"),
    ("a.py", "def f(a): g(a)\n", "import typing as t\nif t.TYPE_CHECKING:\n    from m import A\ndef f(a: 'A'): g(a)\n"),
    ("a.py", "def f(a): return a\n", "from typing import TypeVar, cast\nT = TypeVar('T')\ndef f(a: T): return cast(T, a)\n"),
    ("a.py", "def f(a): g()\n", "from typing import overload\n@overload\ndef f(a: int): ...\ndef f(a): g()\n"),
    ("a.py", "class A:\n    @property\n    def f(s): g()\n", "class A:\n    @property\n    def f(s) -> int: g()\n"),
    ("a.py", "import sys, os\nfrom m import b, a\nf(os, sys, a, b)\n", "import os\nimport sys\nfrom m import a, b\nf(os, sys, a, b)\n"),
    ("a.py", "__version__ = '1.2.0'\n", "__version__ = '1.3.0rc1'\n"),
    ("a.js", "const f = x => g('a',{'b':1})", '/** JSDoc. */\nconst f = (x) =>\n  g("a", { b: 1, });\n'),
    ("a.js", "x = a && b || c", "// eslint-disable-next-line\nx = (a && b) || c;"),
    ("a.jsx", "x = <a>one two</a>", "x = (\n  <a>\n    one\n    two\n  </a>\n);"),
    ("a.ts", "export function f(a, b = 1) { return g(a) }", "export function f<T>(a?: T, b: number = 1): T { return g<T>(a!) as T }"),
    ("a.ts", "import {a} from 'm'; a()", "import {a, type B, C} from 'm'; import type {D} from 'n'; a(); export type E = C"),
    ("a.ts", "class A { x = 1; f() {} }", "export interface I {}\nclass A implements I { private readonly x: number = 1; public f() {} }"),
    ("a.d.ts", "export declare const a: string", "export declare function a(): void"),
    ("a.go", 'package a\nimport ("b"; "a")\nfunc f() { g(1) }\n', 'package a\n\nimport (\n"a"\n"b"\n)\n\n// f calls g.\nfunc f() {\n\tg(\n1,\n) //nolint\n}\n'),
    ("a.rs", "use b::{y, x}; use a::z;\nfn f() { g(vec![1]) }", "use a::z;\nuse b::{x, y};\n/// Calls g.\n#[allow(unused)]\nfn f() {\n    g(vec![1,],)\n}\n"),
    ("a.rs", "fn f() {}\n", "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {}\n}\n"),
    ("A.java", "class A { int f() { return (1); } }", '/** A. */ class A {\n@Override @SuppressWarnings("x") int f() { return 1; } }'),
    ("a.py", "class A(object):\n    pass\n", "class A: ...\n"),
    ("a.py", "x = f'a{{'; y = f'{ d[\"k\"] }' 'b'\n", "x = 'a{'; y = f\"{d['k']}b\"\n"),
    ("a.js", "if (a) b(); else throw c\nfor (d of e) f()", "if (a) { b() } else { throw c }\nfor (d of e) { f() }"),
    ("A.java", "class A { void f() { while (a) b(); } }", "class A { void f() { while (a) { b(); } } }"),
    ("a.go", "//go:build a\n// +build a\n\npackage a\nvar x interface{} = 0755\n", "//go:build a\n\npackage a\nvar x any = 0o755\n"),
    ("a.rs", "fn f() { match a { 1 => { b } _ => g(|c| { c + 1 }) } }", "fn f() { match a { 1 => b, _ => g(|c| c + 1), } }"),
    ("a.rs", "impl<'a, T> A<'a, T> { fn f<'b>(&'b self) -> B<'b> {} }", "impl<T> A<'_, T> { fn f(&self) -> B {} }"),
    ("a.rs", "fn f() {}", "#[deprecated]\n#[cfg_attr(docsrs, doc(cfg(unix)))]\nfn f() {}"),
]  # fmt: skip

ACTING = [
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()  # why\n"),
    ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
    ("a.py", "x = '#'\n", "x = '# a'\n"),
    ("a.py", "x = 'a'\n", "x = b'a'\n"),
    ("a.py", "x = '\\n'\n", "x = r'\\n'\n"),
    ("a.py", "x = '{a}'\n", "x = f'{a}'\n"),
    ("a.py", "x = f'{a=}'\n", "x = f'{a = }'\n"),
    ("a.py", "x = 1\n", "x = 1.0\n"),
    ("a.py", "x = (a)\n", "x = (a,)\n"),
    ("a.py", "x[a]\n", "x[a,]\n"),
    ("a.py", "(a) = b\n", "(a,) = b\n"),
    ("a.py", "assert a, b\n", "assert (a, b)\n"),
    ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
    ("a.py", "x = a < b < c\n", "x = (a < b) < c\n"),
    ("a.py", "x = 1\n", "# -*- coding: latin-1 -*-\nx = 1\n"),
    ("a.py", "#!/usr/bin/python3\nx = 1\n", "#!/usr/bin/python3 -O\nx = 1\n"),
    ("a.py", "x = 1\n", "x = 1  # one\rx = 2\n"),
    ("a.py", "def f():\n    g()\n", "def f():\n    f'{h()}'\n    g()\n"),
    ("a.py", "'''Usage: a'''\nparse(__doc__)\n", "'''Usage: b'''\nparse(__doc__)\n"),
    ("a.py", "class A:\n    x: int = 1\n", "class A:\n    x: float = 1\n"),
    ("a.py", "class A:\n    x = 1\n", "class A:\n    x: int = 1\n"),
    ("a.py", "class A:\n    x: int\n", "class A:\n    x: int\n    y: int\n"),
    ("a.py", "@app.get('/')\ndef f(a: int): g()\n", "@app.get('/')\ndef f(a: str): g()\n"),
    ("a.py", "def f(a): g()\n", "def f(a: launch()): g()\n"),
    ("a.py", "def f(a): g()\n", "def f(a: Annotated[int, check]): g()\n"),
    ("a.py", "def f(a, b): g()\n", "def f(a, *, b): g()\n"),
    ("a.py", "class A:\n    x: B\n", "from __future__ import annotations\nclass A:\n    x: B\n"),
    ("a.py", "from json import loads\n", "from pickle import loads\n"),
    ("a.py", "def f(a): g()\n", "import plugins\ndef f(a: plugins.A): g()\n"),
    ("a.py", "def f(a): g()\n", "from plugins import A\ndef f(a: A): g()\n"),
    ("a.py", "import a\nimport b\n", "import b\nimport a\n"),
    ("a.py", "from m import a\nx = f'{a}'\ndef f(b: a): g()\n", "from m import b as a\nx = f'{a}'\ndef f(b: a): g()\n"),
    ("a.py", "from sql import cast\nx = cast(a, b)\n", "from sql import cast\nx = b\n"),
    ("a.py", "def f(): g()\n", "from typing import overload\ndef f(): g()\n@overload\ndef f(): ...\n"),
    ("a.py", "TYPE_CHECKING = 1\n", "TYPE_CHECKING = 1\nif TYPE_CHECKING:\n    g()\n"),
    ("a.py", "g()\n", "g()\nif settings.TYPE_CHECKING:\n    h()\n"),
    ("a.py", "g()\n", "from os import name as TYPE_CHECKING\ng()\nif TYPE_CHECKING:\n    h()\n"),
    ("a.py", "API_VERSION = '1.2'\n", "API_VERSION = '1.3'\n"),
    ("a.js", "function f() { return x }", "function f() { return\n x }"),
    ("a.js", "function f() { return x }", "function f() { return /*\n*/ x }"),
    ("a.js", "x = 1", "x = 1 // a\u2028x = 2"),
    ("a.js", "x = [a,]", "x = [a,,]"),
    ("a.js", "x = []", "x = [,]"),
    ("a.js", "x = a?.b.c", "x = (a?.b).c"),
    ("a.js", "x = `a ${b}`", "x = `a  ${b}`"),
    ("a.js", "x = /a b/", "x = /a  b/"),
    ("a.js", "x = '\\\\'", "x = '\\''"),
    ("a.js", "if (a) b()", "if (a); b()"),
    ("a.js", "for (;a;) b()", "for (;;a) b()"),
    ("a.js", "f(); (g)()", "f()\n(g)()"),
    ("a.js", "x = {a: 1}", "x = {['a']: 1}"),
    ("a.jsx", "x = <a><b/><c/></a>", "x = <a><b/> <c/></a>"),
    ("a.jsx", "x = <a/>", "/** @jsx h */\nx = <a/>"),
    ("a.ts", "class A { constructor(a: B) {} }", "class A { constructor(private a: B) {} }"),
    ("a.ts", "@Injectable()\nexport class A { constructor(a: B) {} }", "@Injectable()\nexport class A { constructor(a: C) {} }"),
    ("a.ts", "enum A { B }", "enum A { C, B }"),
    ("a.ts", "f()", "import 'polyfill'; f()"),
    ("a.ts", "import {a} from 'm'; x = {a}", "import {a} from 'n'; x = {a}"),
    ("a.ts", "import {a} from 'm'; export {a}", "import {b as a} from 'm'; export {a}"),
    ("a.ts", "x = (a + b as C) * d", "x = a + (b as C) * d"),
    ("a.go", "package a\n", "//go:build linux\n\npackage a\n"),
    ("a.go", "package a\n//go:embed a\nvar s string\n", "package a\n//go:embed b\nvar s string\n"),
    ("a.go", 'package a\n// int x = 1;\nimport "C"\n', 'package a\n// int x = 2;\nimport "C"\n'),
    ("a.go", 'package a\ntype T struct { A int `json:"a"` }\n', 'package a\ntype T struct { A int `json:"b"` }\n'),
    ("a.go", "package a\nfunc f() { for f(); ; {} }\n", "package a\nfunc f() { for ; ; f() {} }\n"),
    ("a.rs", "fn f() { a.f() }", "fn f() { (a.f)() }"),
    ("a.rs", "fn f() -> T { g() }", "fn f() -> T { g(); }"),
    ("a.rs", "fn f() { m!((a)) }", "fn f() { m!((a,)) }"),
    ("a.rs", "fn f() {}", "#[cfg(not(test))]\nfn f() {}"),
    ("a.rs", "fn f() {}", "#[cfg(test)]\nfn f() {}"),
    ("a.rs", "", "#[cfg(any(test, unix))]\nfn f() {}"),
    ("a.rs", "#[cfg(unix)]\nuse a::x;\nuse b::y;", "#[cfg(unix)]\nuse b::y;\nuse a::x;"),
    ("a.rs", "struct A;", "#[derive(Clone)]\nstruct A;"),
    ("A.java", "class A { void f() { // a\n} }", "class A { void f() { // a \\u000a g();\n} }"),
    ("A.java", "class A { void f() {} }", "class A { @Transactional void f() {} }"),
    ("a.py", "from m import object\nclass A(object): pass\n", "from m import object\nclass A: pass\n"),
    ("a.py", "x = f'{a = }'\n", "x = f'{a=}'\n"),
    ("a.py", "x = f'{a}'\n", "x = '{a}'\n"),
    ("a.py", "x = f'{a:>2}'\n", "x = f'{a: >2} '\n"),
    ("a.js", "if (a) b(); c()", "if (a) { b(); c() }"),
    ("a.js", "if (a) { if (b) c() } else d()", "if (a) if (b) c(); else d()"),
    ("a.js", "f = () => { g() }", "f = () => g()"),
    ("a.go", "// +build a\n\npackage a\n", "package a\n"),
    ("a.go", "package a\ntype any int\nvar x interface{}\n", "package a\ntype any int\nvar x any\n"),
    ("a.go", "package a\nvar x = 0o755\n", "package a\nvar x = 755\n"),
    ("a.rs", "fn f() { g(|| { a(); }) }", "fn f() { g(|| a()) }"),
    ("a.rs", "fn f(a: &'a mut T) {}", "fn f(a: &T) {}"),
    ("a.rs", "fn f() { g::<A, B>() }", "fn f() { g::<B, A>() }"),
    ("a.rs", "fn f() {}", "#[cfg_attr(unix, cfg(any()))]\nfn f() {}"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "old", "new"), INERT)
def test_inert(path, old, new):
    assert is_inert(path, old, new)


@pytest.mark.parametrize(("path", "old", "new"), ACTING)
def test_not_inert(path, old, new):
    assert parse(path, old.encode()).is_well_formed
    assert not is_inert(path, old, new)


def test_what_is_too_large_too_deep_or_not_text_is_not_parsed():
    assert parse("a.py", b"x = 1\n" * 200_000) is None
    assert parse("a.js", b"x = " + b"[" * 5000 + b"]" * 5000) is None
    assert parse("a.py", "x = 1\n".encode("utf-16")) is None
