#!/usr/bin/env bash
# The action's one step. HEAD is the pull request merged into its base, so HEAD^1 is that base.
set -euo pipefail

git rev-parse -q --verify HEAD^1 >/dev/null ||
  git fetch -q --no-tags --depth=2 origin "$(git rev-parse HEAD)"
if git diff --quiet HEAD^1 HEAD; then
  echo "Nothing has changed."
  exit 0
fi

# A change to the workflow could switch this check off, so it needs the label too.
flags=(--taban HEAD^1 --sahiplik '**' --sahiplik '!.github')
[ -z "${AVLU_BITTI:-}" ] || flags+=(--bitti "$AVLU_BITTI")
[ "${AVLU_APPROVED:-}" != true ] || flags+=(--onay .)
while IFS= read -r word; do
  [ -z "$word" ] || flags+=("$word")
done < <(xargs -n 1 printf '%s\n' <<<"${AVLU_FLAGS:-}")

# avlu has no dependencies, so it runs from the action's own files and installs nothing.
start='import sys; sys.path.insert(0, sys.argv.pop(1))
from sistem_oss.akis.kapi import main; sys.exit(main())'
code=0
"$AVLU_PYTHON" -I -X utf8 -c "$start" "$(dirname "$0")/../../../src" sina "${flags[@]}" || code=$?
if [ "$code" = 1 ] && [ -n "${AVLU_COMMIT:-}" ] && [ "${AVLU_APPROVED:-}" != true ]; then
  echo "On GitHub, a person approves by giving the pull request the label onay:$AVLU_COMMIT"
fi
exit "$code"
