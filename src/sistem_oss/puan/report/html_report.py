"""A result as one page that needs no script, no font and no network."""

from __future__ import annotations

import html
import itertools
from typing import TYPE_CHECKING

from sistem_oss.ortak import files
from sistem_oss.ortak.text import printable
from sistem_oss.puan.report import wording
from sistem_oss.puan.result import arithmetic, badge, document

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sistem_oss.puan.result.schema import Result, Row


def page(result: Result, history: Sequence[Result], repository: str) -> str:
    """`history` is the stored results, oldest first, with this one among them."""
    style = files.read_text(files.package_data("rapor.css"), files.MB)
    header = _header(result, repository)
    parts = (header, _gate(result), _steps(result), _trend(history, result), _areas(result))
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{_text(repository)}: avlu score {result['profil_puani']:g}/100</title>",
            f"<style>\n{style}</style>\n<main>",
            *(line for part in parts for line in part),
            "</main>\n</html>\n",
        ]
    )


def _text(text: str) -> str:
    return html.escape(printable(text))


def _bar(percent: float) -> str:
    fill = f'<i class="{badge.colour(percent)}" style="width:{percent:.1f}%"></i>'
    return f'<span class="bar" aria-hidden="true">{fill}</span>'


def _when(result: Result) -> str:
    return _text(result["zaman"][:16].replace("T", " "))


def _header(result: Result, repository: str) -> Iterator[str]:
    commit = f", commit {_text(result['commit'][:8])}" if result["commit"] else ""
    title = f"{repository}: avlu {wording.headline(result).lower()}"
    yield f'<header class="card"><div><h1>{_text(title)}</h1>'
    score = result["profil_puani"]
    yield f'<p class="score {badge.colour(score)}">{score:g}<small>/100</small></p>'
    yield f"<p>{_text(wording.summary(result))}</p>"
    yield from (f'<p class="note">{_text(line)}</p>' for line in wording.other_scores(result))
    yield f'<p class="note">{_when(result)} UTC{commit}</p></div><div class="profile">'
    for name, area in arithmetic.totals(document.in_profile(result), True)["profil"].items():
        measured = (
            f"{wording.points(area['olculen'])} of {wording.points(area['agirlik'])} measured"
        )
        yield f'<span>{_text(name)} <small class="note">{measured}</small></span>'
        yield f"{_bar(area['puan'])}<b>{area['puan']:.0f}</b>"
    yield "</div></header>"


def _gate(result: Result) -> Iterator[str]:
    gate = result["kapi"]
    yield f'<section class="card gate {"green" if gate["acik"] else "red"}">'
    yield f"<p>{_text(wording.gate_state(result))}</p>"
    if gate["bulgular"]:
        items = (f"<li><code>{_text(wording.finding(f))}</code></li>" for f in gate["bulgular"])
        yield f"<ul>{''.join(items)}</ul>"
    yield from (f'<p class="note">{_text(remedy)}</p>' for remedy in wording.remedies(gate))
    if line := wording.line_to_paste(gate):
        yield f"<p><code>{_text(line)}</code></p>"
    yield "</section>"


def _steps(result: Result) -> Iterator[str]:
    if steps := wording.best_steps(result):
        yield '<section class="card"><h2>What would gain most</h2><ol>'
        for gain, ids, text in steps:
            metrics = f'<code class="note">{_text(", ".join(ids))}</code>'
            yield f"<li><b>+{gain:.1f}</b> {_text(text)} {metrics}</li>"
        yield "</ol></section>"


def _trend(history: Sequence[Result], result: Result) -> Iterator[str]:
    """Every run is drawn under today's profile, so that changing the profile shows no gain."""
    yield '<section class="card"><h2>Trend</h2>'
    if len(history) < 2:
        yield '<p class="note">The trend appears from the second run on.</p></section>'
        return
    scores = [
        document.layers(run["olcutler"], result["disinda"], run["kapi"]["acik"])["profil_puani"]
        for run in history
    ]
    # Positions are percentages, so the chart fits any width and its text keeps its size.
    places = [
        (f"{10 + 88 * index / (len(history) - 1):.2f}%", f"{94 - 0.88 * score:.2f}%")
        for index, score in enumerate(scores)
    ]
    yield f'<svg role="img" aria-label="The score over {len(history)} runs">'
    for level in (0, 50, 100):
        y = f"{94 - 0.88 * level:g}%"
        yield f'<line class="grid" x1="26" x2="100%" y1="{y}" y2="{y}"/>'
        yield f'<text x="22" y="{y}" dy="4">{level}</text>'
    for (x1, y1), (x2, y2) in itertools.pairwise(places):
        yield f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'
    for (x, y), run, score in zip(places, history, scores, strict=True):
        label = f"<title>{_when(run)}: {score:g}</title>"
        tone = badge.colour(score)
        yield f'<circle class="{tone}" cx="{x}" cy="{y}" r="4">{label}</circle>'
    yield f'</svg><p class="ends note"><span>{_when(history[0])}</span>'
    yield f"<span>{_when(history[-1])}</span></p></section>"


def _areas(result: Result) -> Iterator[str]:
    for name, rows in wording.areas(result).items():
        yield f'<section class="card"><h2>{_text(name)}</h2>'
        yield from map(_row, rows)
        yield "</section>"


def _row(row: Row) -> str:
    scale = f"on a scale from {row['taban']:g} to {row['hedef']:g}"
    detail = row["aciklama"]
    if row["deger"] is not None:
        detail = f"{detail}; that is {wording.value(row)} {scale}. {row['adim'] or ''}"
    return (
        f'<div class="row"><span>{_text(row["ad"])} <code class="note">{_text(row["id"])}</code>'
        f"</span>{_bar(100 * row['puan'] / row['agirlik'])}"
        f"<b>{wording.points(row['puan'])}/{wording.points(row['agirlik'])}</b>"
        f'<p class="note">{_text(detail)}</p></div>'
    )
