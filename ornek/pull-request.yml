# Runs the gate on every pull request. Copy it to .github/workflows/, set the repository variable
# AVLU to the git URL of avlu, and install your project's dependencies in the step marked below.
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
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install avlu, and your project's dependencies
        run: python -m pip install "git+$AVLU" pytest
        env:
          AVLU: ${{ vars.AVLU }}
      - name: Verdict
        env:
          APPROVED: ${{ contains(github.event.pull_request.labels.*.name, format('onay:{0}', github.event.pull_request.head.sha)) && 'yes' || '' }}
        run: |
          sistem-kapi sina --taban HEAD^1 --sahiplik '**' --sahiplik '!.github' ${APPROVED:+--onay .}
