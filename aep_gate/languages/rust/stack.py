"""Cargo projects."""

from aep_gate.languages.survey import Stack, Survey, Tool

_INLINE_TESTS = (
    "Only Rust tests under tests/ can be replayed on the base. If yours live inside source files, "
    "use the profile gate.checks."
)


def detect(survey: Survey) -> Stack | None:
    """GitHub's runners come with rustup, which honours rust-toolchain.toml."""
    tests = Tool("cargo test", ("cargo", "test", "--workspace"))
    return Stack(tests, note=_INLINE_TESTS) if survey.has("Cargo.toml") else None
