#!/usr/bin/env bash
# Runs one lane from opening to verdict, with any writer and any reviewer.
#
#   akis.sh <is> <wt> <sozlesme.md> <glob> <writer command> [<reviewer command>]
#
# Run it in the repository. <glob> is what the writer owns, one glob a line. Each command runs in
# the worktree and gets its prompt on stdin; a bare agent's name, such as claude, gets its flags.
# The writer leaves its report in .akis/rapor.md, and the reviewer prints its own.
# Exit 0: accepted. 1: refused. 2: could not check.
#
#   AKIS_IZIN    secret variables that the agents may keep, such as ANTHROPIC_API_KEY
#   AKIS_TUR     how many tries the writer gets (default 2)
#   AKIS_DEFTER  the ledger (default: defter.jsonl beside <is>)
[ $# -ge 5 ] || { sed -n '2,13s/^# \{0,1\}//p' "$0" >&2; exit 2; }
flags=(--serit "$1" "$2" --sozlesme "$3" --sahiplik "$4" --reviewer "${6:-}" --kip kilitli)
flags+=(--tur "${AKIS_TUR:-2}" --sure 30d --defter "${AKIS_DEFTER:-$(dirname "$1")/defter.jsonl}")
for name in ${AKIS_IZIN:-}; do flags+=(--izin "$name"); done
case $5 in
claude | codex | gemini | copilot) flags+=(--ajan "$5") ;;
*) flags+=(-- bash -c "$5") ;;
esac
exec sistem-kapi kos "$(basename "$1")" "${flags[@]}"
