name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  # The score's oss_ci metric reads the system from a job's name, and oss_quickstart a job's name.
  test:
    name: test (${{ matrix.system }}, Python ${{ matrix.python }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: Linux, runner: ubuntu-latest, python: "3.11"}
          - {system: Linux, runner: ubuntu-latest, python: "3.13"}
          - {system: Windows, runner: windows-latest, python: "3.12"}
          - {system: macOS, runner: macos-latest, python: "3.12"}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: bash tests/run.sh

  checks:
    name: checks (Linux)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install ".[dev]"
      - run: ruff check . && ruff format --check .
      - run: mypy --strict src
      - run: sistem-puani --dogrula --avlu ornek/ortam/avlu.toml

  quickstart:
    name: quickstart (Linux)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash ornek/demo.sh
