"""`sistem-ayir`: sorts questions into the regression and capability sets."""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable
from sistem_oss.puanla import outcome, questions, results
from sistem_oss.puanla.outcome import Outcome
from sistem_oss.puanla.questions import CAPABILITY, REGRESSION, Question

_TOKEN = re.compile(r"[^:,\s]")
_DECODER = json.JSONDecoder()


def main(argv: list[str] | None = None) -> int:
    return cli.run("sistem-ayir", _command, argv)


def set_for(question: Question, tries: Sequence[Outcome | None], k: int, afresh: bool) -> str:
    """`tries` has one entry a result: `None` where that result did not ask the question."""
    if not question.expected or all(tried and not tried.reason(k) for tried in tries):
        return REGRESSION
    # A miss in the regression set is the signal that the set exists for, so it stays there.
    if afresh and any(tried and tried.reason(k) for tried in tries):
        return CAPABILITY
    return question.set or CAPABILITY


def with_set(line: str, name: str) -> str:
    """A valid question line with its `set` changed, and every other character as it was."""
    spans = []
    end = line.index("{") + 1
    while line[start := _next_token(line, end)] != "}":
        key, end = _DECODER.raw_decode(line, start)
        start = _next_token(line, end)
        end = _DECODER.raw_decode(line, start)[1]
        if questions.field_name(key) == "set":
            spans.append((start, end))
    for start, stop in reversed(spans):
        line = f'{line[:start]}"{name}"{line[stop:]}'
    return line if spans else f'{line[:end]}, "set": "{name}"{line[end:]}'


def _next_token(line: str, position: int) -> int:
    return next(_TOKEN.finditer(line, position)).start()


def _command(argv: list[str]) -> int:
    parser = cli.Parser(
        prog="sistem-ayir",
        description="Move the questions that pass in every given result to the regression set.",
        example="sistem-ayir --sorular sorular.jsonl --sonuc sonuclar/2026-11-07-0930.json",
    )
    add = parser.add_argument
    add("--sorular", required=True, metavar="FILE", help="the question set, changed in place")
    add(
        "--sonuc",
        required=True,
        action="extend",
        nargs="+",
        metavar="FILE",
        help="a result of sistem-puanla; repeatable",
    )
    add("--k", type=cli.positive_int, default=outcome.DEFAULT_K, help="the cut-off (default: 5)")
    add("--yeniden", action="store_true", help="also move failing questions out of gerileme")
    args = parser.parse_args(argv)

    original = files.read_bytes(args.sorular, questions.FILE_LIMIT)
    asked = questions.load(args.sorular)
    answers = [_answers(path, asked, args.k) for path in args.sonuc]
    tries = {q.id: [answered.get(q.id) for answered in answers] for q in asked}
    sets = {q.id: set_for(q, tries[q.id], args.k, args.yeniden) for q in asked}
    moved = [q for q in asked if q.set != sets[q.id]]
    if moved:
        _rewrite(args.sorular, original, {q.line: sets[q.id] for q in moved})

    sizes = Counter(sets.values())
    print(
        f"{sizes[REGRESSION]} {REGRESSION}, {sizes[CAPABILITY]} {CAPABILITY}, {len(moved)} changed"
    )
    for question in asked:
        new = sets[question.id]
        reasons = [reason for t in tries[question.id] if t and (reason := t.reason(args.k))]
        if question.set not in (None, new):
            print(printable(f"  {question.id}: {question.set} -> {new}"))
        elif new == REGRESSION and reasons:
            print(printable(f"  {question.id}: failed ({reasons[0]}), and stays in {REGRESSION}"))
    if unasked := sum(None in tried for tried in tries.values()):
        cli.warn(f"{unasked} question(s) are missing from a result, or were reworded since it")
    return 0


def _answers(path: str, asked: list[Question], k: int) -> dict[str, Outcome]:
    result = results.read(path)
    if k > (fetched := outcome.depth(result.k)):
        raise AvluError(f"{path} holds only {fetched} notes a question; measure with --k {k}")
    if not (answers := result.judged_by(asked)):
        raise AvluError(f"{path} answers none of these questions; is it from another set?")
    return answers


def _rewrite(path: str, original: bytes, sets_by_line: dict[int, str]) -> None:
    if files.read_bytes(path, questions.FILE_LIMIT) != original:
        raise AvluError(f"{path} changed while it was being read; run the command again")
    lines = original.splitlines(keepends=True)
    for number, name in sets_by_line.items():
        lines[number - 1] = with_set(lines[number - 1].decode(), name).encode()
    files.write_atomic(path, b"".join(lines))


if __name__ == "__main__":
    sys.exit(main())
