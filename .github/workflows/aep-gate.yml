name: aep-gate
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  pull_request_review:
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
  # An earlier green status must not stand if set-up fails.
  pending:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
        with:
          pending-only: true
  gate:
    needs: pending
    if: always()
    runs-on: ubuntu-latest
    env:
      # The gate's own tests start sandboxes, which cannot be done inside one. The runner is disposable.
      AEP_GATE_SANDBOX: none
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --editable '.[dev]'
      # The default branch's gate judges, so that a change to the gate cannot pass itself.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .gate
          persist-credentials: false
      - uses: ./.gate
