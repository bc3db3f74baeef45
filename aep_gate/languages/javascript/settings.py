"""The check settings in `package.json`."""

import json

from aep_gate.languages.language import Restored
from aep_gate.languages.manifests import put_back

_FOR_TESTS = ("scripts", "config", "jest", "mocha", "ava", "tap", "c8", "nyc", "babel")
_FOR_LINTERS = ("eslintConfig", "eslintIgnore", "prettier", "xo", "standard")


def with_settings_of(name: str, new: bytes, old: bytes) -> Restored | None:
    package, old_package = json.loads(new), json.loads(old or b"{}")
    if not isinstance(package, dict):
        raise ValueError("it is not a JSON object")
    for_tests = put_back(package, old_package, _FOR_TESTS)
    for_linters = put_back(package, old_package, _FOR_LINTERS)
    if not for_tests and not for_linters:
        return None
    indent = "\t" if b'\n\t"' in new else "  "
    return Restored((json.dumps(package, indent=indent) + "\n").encode(), bool(for_tests))
