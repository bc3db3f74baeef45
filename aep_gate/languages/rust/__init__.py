"""Rust."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aep_gate.languages.language import Keeping, Language, Restored, ToolFolder

if TYPE_CHECKING:
    from aep_gate.languages.survey import Stack, Survey
    from aep_gate.languages.syntax.faults import Planter
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader
    from aep_gate.languages.test_runner import TestRunner


class Rust(Language):
    name = "Rust"
    endings = (".rs",)
    test_files = r"tests?\.rs|.*_tests?\.rs"
    test_settings = r"nextest\.toml"
    lint_settings = r"\.?(clippy|rustfmt)\.toml"
    manifests = ("Cargo.toml",)
    mixed_manifests = ("Cargo.toml",)
    build_folders = {"target": ("Cargo.toml",)}
    warm_caches = ("target",)
    tool_folders = (
        ToolFolder("CARGO_HOME", Keeping.STORE, "~/.cargo"),
        ToolFolder("RUSTUP_HOME", Keeping.STORE, "~/.rustup"),
    )
    offline = {"CARGO_NET_OFFLINE": "true"}
    suppression = r"#!?\[(allow|expect)\("
    build_failure = r"error: could not compile"
    is_compiled = True

    def parse(self, path: str, content: bytes) -> "Source":
        from aep_gate.languages.rust.source import RustSource

        return RustSource(content)

    def planter(self, source: "Source") -> "Planter":
        from aep_gate.languages.rust.faults import RustPlanter

        return RustPlanter(source)

    def test_reader(self, source: "Source") -> "TestReader":
        from aep_gate.languages.rust.test_reader import RustTestReader

        return RustTestReader(source)

    def stack(self, survey: "Survey") -> "Stack | None":
        from aep_gate.languages.rust.stack import detect

        return detect(survey)

    def runners(self) -> "Sequence[TestRunner]":
        from aep_gate.languages.rust.runners import CargoTest

        return [CargoTest()]

    def with_settings_of(self, name: str, new: bytes, old: bytes) -> Restored | None:
        from aep_gate.languages.rust.settings import with_settings_of

        return with_settings_of(name, new, old)
