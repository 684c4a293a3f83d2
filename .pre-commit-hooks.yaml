- id: sina
  name: avlu sina
  description: Before a push, check that the old tests are left alone and pass on the new code.
  entry: sistem-kapi sina
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
