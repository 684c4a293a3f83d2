#!/usr/bin/env bash
# Installs avlu and its development tools into .venv, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -f .venv/pyvenv.cfg ] || "$(command -v python3 || command -v python)" -m venv .venv
python=.venv/bin/python
[ -e "$python" ] || python=.venv/Scripts/python
"$python" -m pip install --quiet --editable ".[dev]"
"$python" -m pytest -q "$@"
