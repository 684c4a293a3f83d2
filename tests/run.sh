#!/usr/bin/env bash
# Installs avlu and its development tools into .venv, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

source .ci/venv.sh --editable ".[dev]"
python -m pytest -q "$@"
