"""SARIF 2.1 results from linters and type checkers."""

import json
from typing import Any
from urllib.parse import unquote

from aep_gate.formats.results import Result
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
    result = Result(fault="" if log["runs"] else "the report holds no run")
    try:
        for run in log["runs"] or ():
            _read_run(run, result)
    except (AttributeError, TypeError, LookupError, ValueError):
        refuse(path, "not a SARIF report: a run or a result has the wrong shape")
    return result


def _read_run(run: Any, result: Result) -> None:
    if any(call.get("executionSuccessful") is False for call in run.get("invocations") or ()):
        result.fault = "the analyser did not finish"
    elif not isinstance(run.get("results"), list):
        result.fault = "the analyser reported no results, not even an empty list"
    tool = run["tool"]
    components = [tool["driver"], *(tool.get("extensions") or ())]
    by_id = {rule.get("id"): rule for part in reversed(components) for rule in part.get("rules") or ()}
    for found in run.get("results") or ():
        if not _is_live(found):
            continue
        rule = _rule(found, components, by_id)
        level = found.get("level") or (rule.get("defaultConfiguration") or {}).get("level") or "warning"
        if level == "warning":
            result.warnings += 1
        elif level not in ("note", "none"):
            result.errors += 1
        if level not in ("note", "none"):
            finding = _finding(found, found.get("ruleId") or rule.get("id") or level, run)
            result.findings.insert(len(result.findings) if level == "warning" else result.errors - 1, finding)


def _is_live(found: Any) -> bool:
    suppressions = [each.get("status", "accepted") for each in found.get("suppressions") or ()]
    suppressed = bool(suppressions) and set(suppressions) == {"accepted"}
    is_failure = found.get("kind", "fail") == "fail" or found.get("level") == "error"
    return is_failure and not suppressed and found.get("baselineState") != "absent"


def _rule(found: Any, components: list[Any], by_id: dict[Any, Any]) -> Any:
    reference = found.get("rule") or {}
    extension = (reference.get("toolComponent") or {}).get("index", -1)
    rules = (components[extension + 1].get("rules") or ()) if extension + 1 < len(components) else ()
    index = found.get("ruleIndex", reference.get("index", -1))
    return rules[index] if 0 <= index < len(rules) else by_id.get(found.get("ruleId") or reference.get("id"), {})


def _finding(found: Any, rule: str, run: Any) -> Finding:
    place = (found.get("locations") or [{}])[0].get("physicalLocation") or {}
    location = place.get("artifactLocation") or {}
    if "uri" not in location and "index" in location:
        location = run["artifacts"][location["index"]].get("location") or {}
    text = str((found.get("message") or {}).get("text", "")).partition("\n")[0][:200]
    path = unquote(location.get("uri", "").removeprefix("file://"))
    return Finding(f"{rule} {text}".strip(), path, int((place.get("region") or {}).get("startLine", 0)))
