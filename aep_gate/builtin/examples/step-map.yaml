format: aep.driver-steps/1
id: checks
workflow: gate/pull-request/1
states:
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest, "--junitxml={run_directory}/unit.xml"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: "{run_directory}/unit.xml"}
