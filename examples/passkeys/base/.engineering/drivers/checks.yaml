format: aep.driver-steps/1
id: checks
workflow: adp/default/1
title: Checks
states:
  establish_verifiers:
    steps:
      - kind: command
        run: [python, -m, pytest, "{changed_tests}", "--junitxml={run_directory}/new.xml"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: "{run_directory}/new.xml"}
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest, tests/unit, "--junitxml={run_directory}/unit.xml"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: "{run_directory}/unit.xml"}
      - kind: command
        run: [python, -m, pytest, tests/regression, "--junitxml={run_directory}/regression.xml"]
        evidence: {kind: test_result, suite: regression, verifier: test-runner, junit: "{run_directory}/regression.xml"}
      - kind: command
        run: [python, -m, pytest, tests/contract, "--junitxml={run_directory}/contract.xml"]
        evidence: {kind: contract_result, verifier: contract-runner, junit: "{run_directory}/contract.xml"}
      - kind: command
        run: [python, -m, tests.properties, "{run_directory}/property.json"]
        evidence: {kind: property_test_result, verifier: property-tester, record: "{run_directory}/property.json"}
      - kind: command
        run: [ruff, check, --output-format=sarif, "--output-file={run_directory}/ruff.sarif"]
        evidence: {kind: static_analysis, verifier: static-analyzer, sarif: "{run_directory}/ruff.sarif"}
