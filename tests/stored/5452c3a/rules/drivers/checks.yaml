# The commands that produce evidence. Those under `verify` run on what would land. To prove that a test fails
# without the change, those under `establish_verifiers` (or else the unit suite) run on the base with the branch's tests.
format: aep.driver-steps/1
id: checks
workflow: gate/pull-request/1
title: Checks
states:
  establish_verifiers:
    steps:
      - kind: command
        run: [python, -m, pytest, '--junitxml={run_directory}/pytest.xml', '{changed_tests}']
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: '{run_directory}/pytest.xml'}
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest, '--junitxml={run_directory}/pytest.xml']
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: '{run_directory}/pytest.xml'}
