name: aep-gate
description: Judges a change against the repository's AEP rules, and blocks it until it is complete.
branding: {icon: check-circle, color: green}
inputs:
  token:
    description: Reads reviews, fetches history, and writes the status and the comment. No check is given it.
    default: ${{ github.token }}
  args:
    description: Options for `aep-gate check`, such as `--no-run --junit unit=reports/*.xml`.
    default: ""
  status:
    description: Whether to write the commit status.
    default: "true"
  status-name:
    description: The status to require in branch protection.
    default: aep-gate
  comment:
    description: Whether to keep one comment with the report on the pull request.
    default: "false"
  report-only:
    description: Report, but never fail the job and write no status.
    default: "false"
  pending-only:
    description: Only mark the status pending. For a workflow's first step, before any set-up that could fail.
    default: "false"
  python:
    description: A Python of version 3.11 or newer, for the gate's own environment.
    default: python3
outputs:
  complete:
    description: "`true` or `false`."
    value: ${{ steps.gate.outputs.complete }}
  state:
    description: The workflow state that the change has reached.
    value: ${{ steps.gate.outputs.state }}
  task:
    description: The id of the bound task.
    value: ${{ steps.gate.outputs.task }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.gate.outputs.report }}
runs:
  using: composite
  steps:
    - name: Mark the status pending
      id: pending
      if: inputs.status != 'false' && inputs.report-only != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        AEP_GATE_SOURCE: ${{ github.action_path }}
        STATUS_NAME: ${{ inputs.status-name }}
        COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha || github.event.after }}
        LANDS_ON: >-
          ${{ github.event.pull_request.stack.base.ref || github.event.pull_request.base.ref
          || github.event.merge_group.base_ref }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PUSHED_REF: ${{ github.event.ref }}
      run: bash "$AEP_GATE_SOURCE/aep_gate/forge/github/pending.sh"
    # `-I` keeps a venv.py or pip.py in the checkout under review from being imported.
    - name: Install aep-gate
      if: inputs.pending-only != 'true'
      shell: bash
      env:
        AEP_GATE_PYTHON: ${{ inputs.python }}
        AEP_GATE_SOURCE: ${{ github.action_path }}
      run: |
        # pip starts the environment's Python without `-I`, and PYTHONPATH may name the checkout.
        unset "${!PYTHON@}"
        environment="$RUNNER_TEMP/aep-gate"
        # Installing pip takes as long as all the rest, so the given Python's is used if it knows `--python`.
        if "$AEP_GATE_PYTHON" -I -c 'import pip; assert int(pip.__version__.split(".")[0]) >= 23' 2>/dev/null; then
          "$AEP_GATE_PYTHON" -I -m venv --clear --without-pip "$environment"
          pip=("$AEP_GATE_PYTHON" -I -m pip --python "$environment/bin/python")
        else
          "$AEP_GATE_PYTHON" -I -m venv --clear "$environment"
          pip=("$environment/bin/python" -I -m pip)
        fi
        "${pip[@]}" install --quiet --disable-pip-version-check --no-deps --no-compile \
          --requirement "$AEP_GATE_SOURCE/action-requirements.txt"
        cp -R "$AEP_GATE_SOURCE/aep_gate" "$environment"/lib/python*/site-packages/
    - name: Judge the change
      id: gate
      if: inputs.pending-only != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        AEP_GATE_ARGS: ${{ inputs.args }}
        AEP_GATE_STATUS: ${{ inputs.status }}
        AEP_GATE_STATUS_NAME: ${{ inputs.status-name }}
        AEP_GATE_COMMENT: ${{ inputs.comment }}
        AEP_GATE_REPORT_ONLY: ${{ inputs.report-only }}
        AEP_GATE_PENDING_ONLY: ${{ inputs.pending-only }}
        AEP_GATE_PENDING_NAME: ${{ steps.pending.outputs.name }}
      run: exec "$RUNNER_TEMP/aep-gate/bin/python" -I -m aep_gate.cli.main action
