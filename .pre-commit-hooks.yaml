- id: hookwright
  name: Hookwright
  description: Refuses the secrets and the insecure code that a commit would add.
  entry: hookwright scan --staged --gate
  language: python
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
