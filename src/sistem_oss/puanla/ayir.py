"""`sistem-ayir`: sorts questions into the regression and capability sets."""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable
from sistem_oss.puanla.questions import question_set
from sistem_oss.puanla.questions.question_set import CAPABILITY, REGRESSION, Question
from sistem_oss.puanla.results import outcome, result_file
from sistem_oss.puanla.results.outcome import Outcome

_TOKEN = re.compile(r"[^:,\s]")
_DECODER = json.JSONDecoder()


class Sorted(NamedTuple):
    question: Question
    """As it was before the sorting."""
    tries: list[Outcome | None]
    set: str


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


def with_field(line: str, field: str, value: object) -> str:
    """A valid question line with one field set, and every other character as it was."""
    spans = []
    end = line.index("{") + 1
    while line[start := _next_token(line, end)] != "}":
        key, end = _DECODER.raw_decode(line, start)
        start = _next_token(line, end)
        end = _DECODER.raw_decode(line, start)[1]
        if question_set.field_name(key) == field:
            spans.append((start, end))
    written = json.dumps(value)
    for start, stop in reversed(spans):
        line = line[:start] + written + line[stop:]
    return line if spans else f'{line[:end]}, "{field}": {written}{line[end:]}'


def sort(
    path: str, results: Sequence[str], k: int = outcome.DEFAULT_K, *, afresh: bool = False
) -> list[Sorted]:
    """Sort the question file at `path` by the result files, and rewrite the lines that change."""
    original = files.read_bytes(path, question_set.FILE_LIMIT)
    asked = question_set.load(path)
    answers = [_answers(result, asked, k) for result in results]
    every = []
    for question in asked:
        tries = [answered.get(question.id) for answered in answers]
        every.append(Sorted(question, tries, set_for(question, tries, k, afresh)))
    if moved := [one for one in every if one.question.set != one.set]:
        _rewrite(path, original, moved)
    return every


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

    every = sort(args.sorular, args.sonuc, args.k, afresh=args.yeniden)
    sizes = Counter(one.set for one in every)
    moved = sum(one.question.set != one.set for one in every)
    print(f"{sizes[REGRESSION]} {REGRESSION}, {sizes[CAPABILITY]} {CAPABILITY}, {moved} changed")
    for question, tries, new in every:
        reasons = [reason for tried in tries if tried and (reason := tried.reason(args.k))]
        if question.set not in (None, new):
            print(printable(f"  {question.id}: {question.set} -> {new}"))
        elif new == REGRESSION and reasons:
            print(printable(f"  {question.id}: failed ({reasons[0]}), and stays in {REGRESSION}"))
    if unasked := sum(None in one.tries for one in every):
        cli.warn(f"{unasked} question(s) are missing from a result, or were reworded since it")
    return 0


def _answers(path: str, asked: list[Question], k: int) -> dict[str, Outcome]:
    result = result_file.read(path)
    if k > (fetched := outcome.depth(result.k)):
        raise AvluError(f"{path} holds only {fetched} notes a question; measure with --k {k}")
    if not (answers := result.judged_by(asked)):
        raise AvluError(f"{path} answers none of these questions; is it from another set?")
    return answers


def _rewrite(path: str, original: bytes, moved: list[Sorted]) -> None:
    if files.read_bytes(path, question_set.FILE_LIMIT) != original:
        raise AvluError(f"{path} changed while it was being read; run the command again")
    lines = original.splitlines(keepends=True)
    for question, _, new in moved:
        line = with_field(lines[question.line - 1].decode(), "set", new)
        # The score goes on counting a graduate towards the capability rate.
        if question.set == CAPABILITY:
            line = with_field(line, "mezun", True)
        elif question.graduated and new == CAPABILITY:
            line = with_field(line, "mezun", False)
        lines[question.line - 1] = line.encode()
    files.write_atomic(path, b"".join(lines))


if __name__ == "__main__":
    sys.exit(main())
