#!/usr/bin/env bash
# Installs avlu and its development tools into .venv, then runs the quick tests on all cores.
# Arguments go to pytest: `-m slow` runs the others.
set -euo pipefail
cd "$(dirname "$0")/.."

source .ci/venv.sh --editable ".[dev]"
python -m pytest -q -n auto --dist worksteal -m "not slow" "$@"
