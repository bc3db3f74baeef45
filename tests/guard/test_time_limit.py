import io
import sys
import time

import pytest

from aep_gate.cli import guard
from aep_gate.runner.deadline import OutOfTime, time_limit
from support.driving import bash_call, call_text


def test_a_clean_up_that_hangs_is_ended_too():
    reached = []
    with pytest.raises(OutOfTime), time_limit(0.2, 0.2):
        try:
            time.sleep(600)
        finally:
            reached.append("clean-up")
            time.sleep(600)
    assert reached == ["clean-up"]


def test_the_guard_blocks_a_call_before_the_agent_would_stop_waiting_for_it(project, monkeypatch, capsys):
    call = call_text(bash_call("ls"), project().path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(call.encode())))
    monkeypatch.setattr("aep_gate.guard.policy.SECONDS_FOR_A_CALL", 10)
    monkeypatch.setattr("aep_gate.drive.permissions.policy_outside_a_step", lambda _layout: time.sleep(600))
    assert guard.run() == 2
    assert "were not read within" in capsys.readouterr().err
