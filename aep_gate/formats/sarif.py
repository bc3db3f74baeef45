"""SARIF 2.1 results from linters and type checkers."""

import json
from typing import Any
from urllib.parse import unquote

from aep_gate.formats.results import Result, no_report
from aep_gate.formats.xml_events import refuse
from aep_gate.verdict import Finding


def read_sarif(path: str) -> Result:
    try:
        with open(path, "rb") as file:
            log = json.load(file)
    except json.JSONDecodeError as error:
        refuse(path, f"not a whole SARIF report: {error.msg}", error.lineno)
    except (ValueError, RecursionError) as error:
        refuse(path, f"not a SARIF report: {error}")
    if not isinstance(log, dict) or "runs" not in log or not str(log.get("version", "2")).startswith("2"):
        refuse(path, "not a SARIF 2 report")
    result = Result(doubt=None if log["runs"] else no_report("the report holds no run"))
    try:
        for run in log["runs"] or ():
            _read_run(run, result)
    except (AttributeError, TypeError, LookupError, ValueError):
        refuse(path, "not a SARIF report: a run or a result has the wrong shape")
    return result


def _read_run(run: Any, result: Result) -> None:
    if any(call.get("executionSuccessful") is False for call in run.get("invocations") or ()):
        result.doubt = no_report("the analyser did not finish")
    elif not isinstance(run.get("results"), list):
        result.doubt = no_report("the analyser reported no results, not even an empty list")
    rules = _Rules(run["tool"])
    errors: list[Finding] = []
    warnings: list[Finding] = []
    for found in filter(_is_live, run.get("results") or ()):
        rule = rules.behind(found)
        level = found.get("level") or _part(rule, "defaultConfiguration").get("level") or "warning"
        if level in ("note", "none"):
            continue
        finding = _finding(found, found.get("ruleId") or rule.get("id") or level, run)
        if level == "warning":
            warnings.append(finding)
        else:
            errors.append(finding)
    # The errors of all runs come first, so that the first `result.errors` findings are the ones that block.
    result.findings[result.errors : result.errors] = errors
    result.findings += warnings
    result.errors += len(errors)
    result.warnings += len(warnings)


def _part(value: Any, key: str) -> Any:
    """An object that SARIF lets a tool leave out or set to null."""
    return value.get(key) or {}


def _is_live(found: Any) -> bool:
    """Whether a result is a failure that is neither suppressed nor already fixed."""
    statuses = {each.get("status", "accepted") for each in found.get("suppressions") or ()}
    is_suppressed = statuses == {"accepted"}
    is_failure = found.get("kind", "fail") == "fail" or found.get("level") == "error"
    return is_failure and not is_suppressed and found.get("baselineState") != "absent"


class _Rules:
    """A tool's rules. A result names its rule by an index into the driver's or an extension's list, or by an id."""

    def __init__(self, tool: Any) -> None:
        components = [tool["driver"], *(tool.get("extensions") or ())]
        self._lists = [component.get("rules") or () for component in components]
        self._by_id: dict[Any, Any] = {}
        # The driver's rule wins over an extension's with the same id.
        for rules in reversed(self._lists):
            self._by_id.update({rule.get("id"): rule for rule in rules})

    def behind(self, found: Any) -> Any:
        reference = _part(found, "rule")
        # The extensions are counted from 0, and come after the driver.
        component = _part(reference, "toolComponent").get("index", -1) + 1
        rules = self._lists[component] if component < len(self._lists) else ()
        index = found.get("ruleIndex", reference.get("index", -1))
        if 0 <= index < len(rules):
            return rules[index]
        return self._by_id.get(found.get("ruleId") or reference.get("id"), {})


def _finding(found: Any, rule: str, run: Any) -> Finding:
    locations = found.get("locations") or [{}]
    place = _part(locations[0], "physicalLocation")
    file = _part(place, "artifactLocation")
    if "uri" not in file and "index" in file:
        file = _part(run["artifacts"][file["index"]], "location")
    path = unquote(file.get("uri", "").removeprefix("file://"))
    line = int(_part(place, "region").get("startLine", 0))
    text = str(_part(found, "message").get("text", "")).partition("\n")[0][:200]
    return Finding(f"{rule} {text}".strip(), path, line)
