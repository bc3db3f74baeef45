"""Loaded by every Python that starts in a scratch checkout or a linked work tree, so that it imports the code there.

An editable install points at the original work tree, through `sys.path` or through an import hook. Both are
turned to the scratch checkout here. This runs in the project's interpreter, which may be an old one.
"""

import os
import sys
from importlib import machinery, util

_ORIGINALS = os.environ.get("AEP_GATE_ORIGINALS", "").splitlines()
_SCRATCH = os.environ.get("AEP_GATE_SCRATCH", "")
_HERE = os.path.dirname(os.path.abspath(__file__))


def _inside(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def _moved(path):
    """Where a path of the original work tree lies in the scratch checkout. Installed packages stay put."""
    real = os.path.realpath(path)
    original = next((folder for folder in _ORIGINALS if _inside(real, folder)), None)
    if not path or not original or _inside(real, _SCRATCH) or "site-packages" in real:
        return path
    prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)} - {original}
    if any(_inside(prefix, original) and _inside(real, prefix) for prefix in prefixes):
        return path
    return _SCRATCH + real[len(original) :]


class _Turned:
    """An installed import hook whose answers are moved to the scratch checkout."""

    def __init__(self, finder):
        self._finder = finder

    def __getattr__(self, name):
        return getattr(self._finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self._finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or _moved(spec.origin) == spec.origin:
            return spec
        moved = _moved(spec.origin)
        if os.path.exists(moved):
            return util.spec_from_file_location(name, moved)
        return None if moved.endswith(".py") else spec


def _turn():
    sys.path[:] = [_moved(entry) for entry in sys.path if entry != _HERE]
    # A `src` layout that was installed as a copy would otherwise test that copy.
    source = os.path.join(_SCRATCH, "src")
    installed = [index for index, entry in enumerate(sys.path) if entry.endswith("-packages")]
    if installed and os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py")):
        sys.path.insert(installed[0], source)
    standard = (machinery.BuiltinImporter, machinery.FrozenImporter, machinery.PathFinder)
    sys.meta_path[:] = [f if f in standard or not hasattr(f, "find_spec") else _Turned(f) for f in sys.meta_path]


if _ORIGINALS and _SCRATCH:
    _turn()
    _shadowed = machinery.PathFinder.find_spec("sitecustomize")
    if _shadowed and _shadowed.origin != __file__:
        _shadowed.loader.exec_module(util.module_from_spec(_shadowed))
