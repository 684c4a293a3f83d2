# Runs the gate on every pull request. Copy it to .github/workflows/, write your contract to
# .github/sozlesme.md, and set the repository variable AVLU to the git URL of avlu.
name: gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The pull request merged into its base, and both parents.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "git+$AVLU" pytest
        env:
          AVLU: ${{ vars.AVLU }}
      - name: Verdict
        # Add --hazirlik to install the project's dependencies into the lane.
        run: |
          job=$RUNNER_TEMP/job lane=$RUNNER_TEMP/lane
          git show HEAD^1:.github/sozlesme.md > "$RUNNER_TEMP/sozlesme.md"
          sistem-kapi ac "$job" "$lane" --taban HEAD^1 --sozlesme "$RUNNER_TEMP/sozlesme.md" \
            --sahiplik '**' --sahiplik '!.github'
          git -C "$lane" checkout --quiet --detach "$(git rev-parse HEAD)"
          sistem-kapi hukum "$job" "$lane"
