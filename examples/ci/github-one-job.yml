# One job runs the checks and judges the change. This is what `aep-gate init` writes for a pytest project.
# Replace _OWNER_ and _COMMIT_ with where the gate's repository is, and the commit to use.
# Require the commit status `aep-gate`, not this job: an approval turns the status green with no new push.
name: Gate
on:
  pull_request:
    # `edited` is the only event when the base branch changes.
    types: [opened, synchronize, reopened, edited]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:
permissions:
  contents: read
  pull-requests: read
  statuses: write
# Runs for one pull request take turns and none is stopped midway, so the newest writes the status last.
concurrency:
  group: aep-gate-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: false
jobs:
  judge:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # An earlier green status must not stand if set-up fails.
      # If the last step has `status`, `status-name` or `report-only`, give this one the same.
      - uses: _OWNER_/aep-gate@_COMMIT_
        with:
          pending-only: true
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: 3.x
      - run: python -m pip install -e . pytest
      - uses: _OWNER_/aep-gate@_COMMIT_
