"""A result as a table with bars, for a terminal."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from sistem_oss.ortak.terminal import bar, paint
from sistem_oss.ortak.text import printable
from sistem_oss.puan.report import wording
from sistem_oss.puan.result import arithmetic, badge

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sistem_oss.puan.result.baseline import Regression
    from sistem_oss.puan.result.schema import Result, Row

_WIDTH = 100
_BAR_WIDTH = 10
_SHOWN_FINDINGS = 20


def lines(result: Result, repository: str) -> Iterator[str]:
    commit = f" at {result['commit'][:8]}" if result["commit"] else ""
    yield from (paint(printable(f"avlu score of {repository}{commit}"), "bold"), "")
    id_width = max(len(printable(row["id"])) for row in result["olcutler"])
    for name, rows in wording.areas(result).items():
        yield paint(f"{printable(name)}: {arithmetic.score(rows, True):g}/100", "bold")
        for row, following in zip(rows, [*rows[1:], None], strict=True):
            yield _row(row, id_width)
            # Rows that lack the same source share one explanation.
            if not following or following["aciklama"] != row["aciklama"]:
                note = row["aciklama"].removeprefix(f"{wording.value(row)}: ")
                yield from (paint(line, "dim") for line in _wrapped(note, 6, 6))
    score = result["profil_puani"]
    headline = paint(f"{wording.headline(result)}: {score:g}/100", badge.colour(score))
    yield from ("", f"{headline} ({wording.summary(result)})")
    for line in wording.other_scores(result):
        yield from _wrapped(line, 0, 2)
    yield from _gate(result)
    if steps := wording.best_steps(result):
        yield from ("", paint("What would gain most", "bold"))
    for number, step in enumerate(steps, 1):
        yield from _wrapped(f"{number}. +{step.gain:.1f} ({', '.join(step.ids)}) {step.text}", 2, 5)


def _row(row: Row, id_width: int) -> str:
    share = row["puan"] / row["agirlik"]
    drawn = paint(bar(share, _BAR_WIDTH), badge.colour(100 * share) if share else "dim")
    earned = f"{wording.points(row['puan'])}/{wording.points(row['agirlik'])}"
    return f"  {printable(row['id']):{id_width}}  {drawn}  {earned:>7}  {wording.value(row)}"


def _gate(result: Result) -> Iterator[str]:
    gate = result["kapi"]
    state = _wrapped(wording.gate_state(result), 0, 2)
    yield from state if gate["acik"] else (paint(line, "red") for line in state)
    for item in gate["bulgular"][:_SHOWN_FINDINGS]:
        yield f"  - {printable(wording.finding(item))}"
    if gate["bulgu_sayisi"] > _SHOWN_FINDINGS:
        yield f"  and {gate['bulgu_sayisi'] - _SHOWN_FINDINGS} more; --json lists more of them"
    for remedy in wording.remedies(gate):
        yield from _wrapped(remedy, 2, 2)
    if line := wording.line_to_paste(gate):
        yield f"    {printable(line)}"


def regression_lines(regression: Regression) -> Iterator[str]:
    yield ""
    if not regression.found:
        yield "No metric earns less than in PUAN.json."
    if regression.gate_closed:
        yield "Regression: the secret gate is closed."
    if regression.fallen:
        yield "Fallen since PUAN.json:"
    for old, new in regression.fallen:
        change = f"{old['puan']:g} to {new['puan']:g} points"
        yield f"  - {printable(old['id'])}: {change} ({wording.value(old)} to {wording.value(new)})"
    if regression.lost:
        yield "No longer measured:"
    for old in regression.lost:
        yield f"  - {printable(old['id'])}: earned {old['puan']:g} points"


def _wrapped(text: str, first_indent: int, indent: int) -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=" " * first_indent,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
