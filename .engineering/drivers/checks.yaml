format: aep.driver-steps/1
id: checks
workflow: gate/pull-request/1
title: Checks
states:
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest, -q, -n, auto, "--junitxml={run_directory}/unit.xml"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: "{run_directory}/unit.xml"}
      - kind: command
        run: [ruff, check, --output-format=sarif, "--output-file={run_directory}/ruff.sarif"]
        evidence: {kind: static_analysis, verifier: static-analyzer, sarif: "{run_directory}/ruff.sarif"}
      - kind: command
        run: [mypy]
        evidence: {kind: static_analysis, verifier: static-analyzer}
      - kind: command
        run: [lint-imports]
        evidence: {kind: static_analysis, verifier: static-analyzer}
