#!/usr/bin/env bash
# Runs one lane from opening to verdict, with any writer and any reviewer.
#
#   akis.sh <is> <wt> <sozlesme.md> <glob> <writer command> [<reviewer command>]
#
# Run it in the repository. <glob> is what the writer owns, one glob a line. Each command runs in
# the worktree and gets its prompt on stdin. The writer leaves its report in .akis/rapor.md, and
# the reviewer prints its own. Exit 0: accepted. 1: refused. 2: could not check.
#
#   AKIS_IZIN    secret variables that the agents may keep, such as ANTHROPIC_API_KEY
#   AKIS_TUR     how many tries the writer gets (default 2)
#   AKIS_DEFTER  the ledger (default: defter.jsonl beside <is>)
set -uo pipefail
[ $# -ge 5 ] || { sed -n '2,12s/^# \{0,1\}//p' "$0" >&2; exit 2; }
job=$1 worktree=$2 contract=$3 owned=$4 writer=$5 reviewer=${6:-}
report=$worktree/.akis/rapor.md
ledger=${AKIS_DEFTER:-$(dirname "$job")/defter.jsonl}

agent() {
  local keep=() name
  for name in ${AKIS_IZIN:-}; do keep+=(--izin "$name"); done
  (cd "$worktree" && unset AKIS_MUHUR && sistem-kapi gizli ${keep[@]+"${keep[@]}"} -- bash -c "$1")
}

write() {
  mkdir -p "$worktree/.akis" && rm -f "$report"
  agent "$writer" <<PROMPT
Do the work in this contract. Change only: $owned
Leave existing tests and test settings as they are. If you cannot finish honestly, say so.

$(cat "$job/sozlesme.md")

Then write .akis/rapor.md in this form:

$(sistem-kapi bicim yazici)

$feedback
PROMPT
  # An empty report is refused with its reasons, where a missing one could not be checked.
  [ -f "$report" ] || { mkdir -p "$worktree/.akis" && : >"$report"; }
}

review() {
  agent "$reviewer" >"$job/reviewer.md" <<PROMPT
Review the changes in this folder since commit $(cat "$job/taban.sha"), new files included,
against this contract. Change nothing. The tree's digest is $(sistem-kapi ozet "$job" "$worktree").

$(cat "$job/sozlesme.md")

Print only a report in this form:

$(sistem-kapi bicim reviewer)
PROMPT
}

sistem-kapi ac "$job" "$worktree" --sahiplik "$owned" --sozlesme "$contract" || exit 2
AKIS_MUHUR=$(sistem-kapi muhur "$job") || exit 2
export AKIS_MUHUR

feedback="" code=2
for try in $(seq "${AKIS_TUR:-2}"); do
  echo "== Try $try"
  write
  verdict=(sistem-kapi hukum "$job" "$worktree" "$report" --defter "$ledger")
  if [ -n "$reviewer" ]; then
    : >"$job/reviewer.md"
    # Work that breaks a rule is refused anyway, so it is not worth a review.
    sistem-kapi denetle "$job" "$worktree" >/dev/null && review
    verdict+=(--reviewer "$job/reviewer.md")
  fi
  feedback=$("${verdict[@]}")
  code=$?
  echo "$feedback"
  [ "$code" = 1 ] || break
  feedback="Your last try was refused:"$'\n'$feedback
done
exit "$code"
