# Shards run the tests and upload reports. One job, which runs none of the branch's code, judges them.
# Put `shards: {unit: 4}` in gate.yaml, so that a missing report blocks. Require the commit status `aep-gate`.
# Replace _OWNER_ and _COMMIT_ with where the gate's repository is, and the commit to use.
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
# Runs for one pull request take turns and none is stopped midway, so the newest writes the status last.
concurrency:
  group: aep-gate-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: false
defaults:
  run:
    shell: bash
jobs:
  # An earlier green status must not stand while the shards run, or if a later job fails in its set-up.
  # If the gate's last step has `status`, `status-name` or `report-only`, give this one the same.
  pending:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      statuses: write
    steps:
      - uses: _OWNER_/aep-gate@_COMMIT_
        with:
          pending-only: true

  shard:
    needs: pending
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      # GitHub's own test merge may have been made on an older base, or on another.
      - name: Check out the head merged into the base's tip
        env:
          BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          if [ -n "$BASE_BRANCH" ]; then
            git checkout -q --detach "refs/remotes/origin/$BASE_BRANCH"
            git -c user.name=aep-gate -c user.email=aep-gate@invalid merge -q --no-edit "$HEAD_COMMIT"
          fi
      - uses: actions/setup-python@v6
        with:
          python-version: 3.x
      - run: python -m pip install -e . pytest
      - name: Run every fourth test file
        env:
          SHARD: ${{ matrix.shard }}
        # Status 1 is a failing test, which the report names. After any other failure the report is not whole.
        run: |
          report="$RUNNER_TEMP/reports/unit-$SHARD.xml"
          mapfile -t files < <(git ls-files ':(glob)**/test_*.py' ':(glob)**/*_test.py' | awk "NR % 4 == $SHARD % 4")
          python -m pytest --junitxml="$report" "${files[@]}" || [ $? -eq 1 ] || { rm -f "$report"; exit 1; }
      - uses: actions/upload-artifact@v4
        with:
          name: reports-unit-${{ matrix.shard }}
          path: ${{ runner.temp }}/reports/
          overwrite: true

  # The branch's tests must fail on the red tree, and the run on the base shows what failed before.
  # The base's tests must pass on the old-tests tree, which holds the branch's code.
  replay:
    needs: pending
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        tree: [red, base, old]
    env:
      TREE: ${{ matrix.tree }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: 3.x
      - run: pipx install git+https://github.com/_OWNER_/aep-gate@_COMMIT_
      - name: Check out the red tree, the base or the old-tests tree
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          aep-gate red-tree --format json > "$RUNNER_TEMP/red.json"
          case "$TREE" in
            red) git checkout -q "$(jq -r .commit "$RUNNER_TEMP/red.json")" ;;
            base) git checkout -q "$(jq -r .base "$RUNNER_TEMP/red.json")" ;;
            old) git checkout -q "$(aep-gate old-tree)" ;;
          esac
      - run: python -m pip install -e . pytest
      - name: Run the branch's test files on the red tree, and the whole suite on the others
        run: |
          mapfile -t files < <(jq -r 'select(env.TREE == "red") | "./" + .changed_tests[]' "$RUNNER_TEMP/red.json")
          if [ "$TREE" != red ] || [ ${#files[@]} -gt 0 ]; then
            python -m pytest --junitxml="$RUNNER_TEMP/reports/$TREE.xml" "${files[@]}" || true
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.tree }}
          path: ${{ runner.temp }}/reports/
          if-no-files-found: ignore
          overwrite: true

  judge:
    needs: [shard, replay]
    # A job that is skipped writes no status, and leaves an earlier one standing.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      statuses: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: reports-*
          path: ${{ runner.temp }}/reports
          merge-multiple: true
      - uses: _OWNER_/aep-gate@_COMMIT_
        if: always()
        with:
          args: >-
            --no-run
            --junit unit=${{ runner.temp }}/reports/unit-*.xml
            --red-junit ${{ runner.temp }}/reports/red.xml
            --base-junit ${{ runner.temp }}/reports/base.xml
            --old-junit ${{ runner.temp }}/reports/old.xml
