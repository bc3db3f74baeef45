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
jobs:
  gate:
    runs-on: ubuntu-latest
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
