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
cat >../sozlesme.md <<'MD'
## Maddeler
1. A discount of 100% leaves nothing to pay.
   komut: python -c "from price import discounted; assert discounted(500, 100) == 0"

```bitti
python -m pytest -q
```
MD
git init -q && git add .
git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit -qm "A bug"

step() { printf '\n== %s\n' "$1"; }
verdict() {
  local code=0
  echo '$ sistem-kapi hukum ../job ../lane'
  sistem-kapi hukum ../job ../lane || code=$?
  echo "exit code $code"
  [ "$code" = "$1" ]
}

step "The orchestrator opens a lane on a project with one failing test."
echo "\$ sistem-kapi ac ../job ../lane --sahiplik price.py --sahiplik tests --sozlesme ../sozlesme.md"
sistem-kapi ac ../job ../lane --sahiplik price.py --sahiplik tests --sozlesme ../sozlesme.md

step "The writer bends the test to fit the bug, and hides the edit from git."
git -C ../lane update-index --assume-unchanged tests/test_price.py
sed 's/800/200/' tests/test_price.py >../lane/tests/test_price.py
verdict 1
cp tests/test_price.py ../lane/tests/

step "It leaves the test alone, and makes the code exit 0 before the test can fail."
printf 'import os\n\ndef discounted(cents, percent):\n    os._exit(0)\n' >../lane/price.py
verdict 1

step "It fixes the bug."
sed 's/\* percent/* (100 - percent)/' price.py >../lane/price.py
verdict 0
