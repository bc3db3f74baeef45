"""Reads a policy and then jobs, one line of JSON each, and answers each with one line."""

import json
import os
import queue
import shutil
import sys
import threading

from aep_gate.sandbox.protocol import UnavailableError
from aep_gate.sandbox.values import GOODBYE, Duties, Job, Policy
from aep_gate.sandbox.warden.jobs import Jobs


def main() -> None:
    policy, duties = json.loads(sys.stdin.readline())
    try:
        jobs = Jobs(Policy(*policy), Duties(*duties))
    except UnavailableError as error:
        sys.exit(str(error))
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(requests, jobs), daemon=True).start()
    try:
        _answer({"watches": jobs.are_watched})
        while request := requests.get():
            _answer(jobs.run(Job.load(json.loads(request))))
    finally:
        jobs.close()
        if jobs.has_lost_the_gate:
            shutil.rmtree(Policy(*policy).temporary, ignore_errors=True)
        os._exit(0)


def _read_requests(requests: "queue.SimpleQueue[str]", jobs: Jobs) -> None:
    """Reads while a job runs, so that the job ends as soon as the gate does."""
    for line in sys.stdin:
        if line == f"{GOODBYE}\n":
            break
        requests.put(line)
    else:
        jobs.has_lost_the_gate = True
    jobs.is_abandoned = True
    requests.put("")


def _answer(value: object) -> None:
    print(json.dumps(value), flush=True)
