name: avlu sina
description: >
  Judges a pull request: are the old tests left alone, and do they pass on the new code?
  Run it after the steps that check the project out and install its dependencies.
inputs:
  bitti:
    description: The test command. By default it comes from avlu.toml or the project's files.
    default: ""
  secenekler:
    description: More flags for `sistem-kapi sina`, such as `--siki --mutasyon`.
    default: ""
runs:
  using: composite
  steps:
    # avlu's own Python. The project's tests keep theirs.
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        AVLU_PYTHON: ${{ steps.python.outputs.python-path }}
        AVLU_BITTI: ${{ inputs.bitti }}
        AVLU_FLAGS: ${{ inputs.secenekler }}
        AVLU_COMMIT: ${{ github.event.pull_request.head.sha }}
        AVLU_APPROVED: ${{ contains(github.event.pull_request.labels.*.name, format('onay:{0}', github.event.pull_request.head.sha)) }}
      run: bash "$GITHUB_ACTION_PATH/sina.sh"
