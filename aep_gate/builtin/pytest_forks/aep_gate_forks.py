"""A pytest plugin that stops pytest once its plugins are imported, and forks a whole new run for each request.

Importing pytest is most of a short run. `sandbox/warden/forks.py` sends the requests. This runs in the project's
interpreter, which may be an old one.
"""

import atexit
import gc
import importlib
import json
import os
import resource
import sys
import threading
import traceback

import pytest

_HERE = os.path.dirname(os.path.abspath(__file__))


def _say(word):
    os.write(1, ("\naep-gate " + str(word) + "\n").encode())


def _has_imported_the_project(root):
    """A module that is imported before the fork would never show a fault that is planted in it later."""
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")
        real = os.path.realpath(path) if isinstance(path, str) else ""
        if real.startswith(root + os.sep) and "site-packages" not in real and not real.startswith(_HERE):
            return True
    return False


def _leave_no_trace(early_config):
    sys.path[:] = [entry for entry in sys.path if entry != _HERE]
    sys.meta_path[:] = [each for each in sys.meta_path if each is not early_config.pluginmanager.rewrite_hook]
    search_path = [entry for entry in os.environ.pop("PYTHONPATH").split(os.pathsep) if entry != _HERE]
    if search_path:
        os.environ["PYTHONPATH"] = os.pathsep.join(search_path)


def _run(options, log, largest_file):
    os.setsid()
    _say("forked")
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    if most == resource.RLIM_INFINITY or largest_file < most:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, most))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    importlib.invalidate_caches()
    sys.argv[1:] = options
    status = 1
    try:
        status = int(pytest.main())
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    if threading.active_count() > 1 or _has_imported_the_project(os.environ.pop("AEP_GATE_FORKS_ROOT")):
        os._exit(0)
    _leave_no_trace(early_config)
    gc.freeze()
    _say("ready")
    for request in open(os.dup(0)):  # noqa: SIM115
        child = os.fork()
        if not child:
            _run(*json.loads(request))
        status = os.waitpid(child, 0)[1]
        _say(os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status))
    os._exit(0)
    yield
