- id: aep-gate-validate
  name: aep-gate validate
  description: Stops a commit whose staged documents are invalid.
  entry: aep-gate validate --staged
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
- id: aep-gate-status
  name: aep-gate status
  description: Shows what the branch still needs, without running checks.
  entry: aep-gate hook status
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: aep-gate-push
  name: aep-gate push
  description: Stops a push with invalid documents or a failing check, and incomplete work pushed to the base.
  entry: aep-gate hook push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
- id: aep-gate-merge
  name: aep-gate merge
  description: Stops a merge of incomplete work into the base.
  entry: aep-gate hook merge
  language: python
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
