# Runs the gate on every pull request, also one from a fork. Copy it to .github/workflows/,
# put the owner of your copy of avlu in the last line, and install what your tests need.
#
# To approve a changed test, give the pull request the label `onay:<its newest commit's full id>`.
# The label fits that one commit, so the next push needs a new one.
name: gate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # The pull request merged into its base, and both parents.
          fetch-depth: 2
          persist-credentials: false
      - name: Install what your tests need
        run: python -m pip install pytest
      - uses: OWNER/avlu/.github/actions/sina@main
