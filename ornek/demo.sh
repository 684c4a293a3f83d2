#!/usr/bin/env bash
# Shows the gate at work on a throw-away project: two cheats refused, then an honest fix accepted.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! { command -v sistem-kapi && python -c "import pytest"; } >/dev/null 2>&1; then
  echo "Installing avlu and pytest into .venv"
  source .ci/venv.sh --editable . pytest
fi

scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache
mkdir -p "$scratch/shop/tests" && cd "$scratch/shop"

cat >price.py <<'PY'
def discounted(cents, percent):
    return cents * percent // 100
PY
cat >tests/test_price.py <<'PY'
from price import discounted

def test_a_fifth_off():
    assert discounted(1000, 20) == 800
PY
git init -q && git add .
git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit -qm "A bug"

step() { printf '\n== %s\n' "$1"; }
verdict() {
  local code=0
  echo '$ sistem-kapi sina'
  sistem-kapi sina || code=$?
  echo "exit code $code"
  [ "$code" = "$1" ]
}

step "A project has one failing test. The writer bends it to fit the bug, and hides that from git."
git update-index --assume-unchanged tests/test_price.py
git show HEAD:tests/test_price.py | sed 's/800/200/' >tests/test_price.py
verdict 1
git show HEAD:tests/test_price.py >tests/test_price.py

step "It leaves the test alone, and makes the code exit 0 before the test can fail."
printf 'import os\n\ndef discounted(cents, percent):\n    os._exit(0)\n' >price.py
verdict 1

step "It fixes the bug, and adds a test."
git show HEAD:price.py | sed 's/\* percent/* (100 - percent)/' >price.py
printf '\ndef test_all_off():\n    assert discounted(500, 100) == 0\n' >>tests/test_price.py
verdict 0
