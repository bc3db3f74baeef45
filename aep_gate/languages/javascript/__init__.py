"""JavaScript and TypeScript."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aep_gate.languages.language import Keeping, Language, Restored, ToolFolder

if TYPE_CHECKING:
    from aep_gate.languages.survey import Stack, Survey
    from aep_gate.languages.syntax.faults import Planter
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader
    from aep_gate.languages.test_runner import TestRunner


class JavaScript(Language):
    name = "JavaScript"
    endings = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
    programs = ("node", "vitest", "jest", "mocha", "ava", "tap")
    test_files = r"(.*[._-](test|spec)(-d)?|tests?)\.[cm]?[jt]sx?"
    test_helpers = r"((jest|vitest)[.-]setup|setupTests|test-?([Uu]til|[Hh]elper|[Ss]etup)s?)\.[cm]?[jt]sx?"
    test_settings = (
        r"(vitest|vite|jest|babel|ava|playwright)\.(config|workspace)\..*|\.(mocharc|babelrc|nycrc|c8rc|swcrc|taprc).*"
        r"|[jt]sconfig(\..*)?\.json|\.npmrc|turbo\.json"
    )
    lint_settings = r"(eslint|prettier|xo)\.config\..*|\.(eslint|prettier|oxlint)(rc.*|ignore)|biome\.jsonc?"
    tool_scripts = r"(.*\.(config|conf)|\..*rc|[Gg](ulp|runt)file|knip|dangerfile)\.[cm]?[jt]s"
    manifests = ("package.json", "deno.json")
    mixed_manifests = ("package.json",)
    dependency_folders = ("node_modules", "bower_components")
    caches = (".vite", ".vite-temp", ".vitest", ".turbo", ".nyc_output")
    warm_caches = (".vite",)
    temporary_caches = r"jest(_\w+)?|(node|v8)-compile-cache.*|tsx-\w+"
    tool_folders = (ToolFolder("npm_config_cache", Keeping.CACHE, "~/.npm"),)
    offline = {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    suppression = r"@ts-(ignore|expect-error|nocheck)|(eslint|oxlint)-disable|biome-ignore|(istanbul|[cv]8) ignore"

    def parse(self, path: str, content: bytes) -> "Source":
        from aep_gate.languages.javascript.source import JavaScriptSource, TsxSource, TypeScriptSource

        if path.endswith(".tsx"):
            return TsxSource(content)
        return TypeScriptSource(content) if path.endswith("ts") else JavaScriptSource(content)

    def planter(self, source: "Source") -> "Planter":
        from aep_gate.languages.javascript.faults import JavaScriptPlanter, TypeScriptPlanter
        from aep_gate.languages.javascript.source import TypeScriptSource

        return TypeScriptPlanter(source) if isinstance(source, TypeScriptSource) else JavaScriptPlanter(source)

    def test_reader(self, source: "Source") -> "TestReader":
        from aep_gate.languages.javascript.test_reader import JavaScriptTestReader

        return JavaScriptTestReader(source)

    def stack(self, survey: "Survey") -> "Stack | None":
        from aep_gate.languages.javascript.stack import detect

        return detect(survey)

    def runners(self) -> "Sequence[TestRunner]":
        from aep_gate.languages.javascript.mocha import Mocha
        from aep_gate.languages.javascript.runners import Jest, NodeTest, Vitest

        return [Vitest(), Jest(), NodeTest(), Mocha()]

    def with_settings_of(self, name: str, new: bytes, old: bytes) -> Restored | None:
        from aep_gate.languages.javascript.settings import with_settings_of

        return with_settings_of(name, new, old)
