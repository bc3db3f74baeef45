import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.machines import Machine
from support.repos import run


@pytest.fixture(params=["root", "ordinary"])
def machine(request, sandbox, signers):
    """It is not under `tmp_path`, which another user cannot enter."""
    if (request.param == "root") != (os.geteuid() == 0):
        changes_user = ["--map-root-user"] if os.geteuid() else ["--mount"]
        if not shutil.which("unshare") or run(["unshare", *changes_user, "true"], "/").status:
            pytest.skip("needs a namespace to run as another user")
    with tempfile.TemporaryDirectory() as folder:
        yield Machine(Path(folder).resolve(), sandbox, request.param, signers)
