"""A measurement as text: the figures first, then what to fix."""

from collections.abc import Iterator
from typing import Any

from sistem_oss.anlam import masking
from sistem_oss.ortak.terminal import paint
from sistem_oss.ortak.text import printable
from sistem_oss.puanla.measurement import Measurement
from sistem_oss.puanla.questions.question_set import KINDS, Question
from sistem_oss.puanla.results import comparison, outcome
from sistem_oss.puanla.results.outcome import Outcome

_SHOWN_SOURCES = 3
_SHOWN_CHARACTERS = 160
_VERDICTS = {
    comparison.BETTER: ("better, by more than noise", "green"),
    comparison.WORSE: ("worse, by more than noise", "red"),
    comparison.NOISE: ("no change beyond noise", "bold"),
}


def lines(measured: Measurement) -> Iterator[str]:
    document = measured.document
    k = document["k"]
    yield from _summary(document, sum(question.generated for question in measured.asked))
    if document["tekrar"]["n"] > 1:
        yield from _repeats(document["tekrar"], k)
    if "karsilastirma" in document:
        yield from _comparison(document["karsilastirma"])
    pairs = zip(measured.asked, measured.outcomes, strict=True)
    if failures := [(question, got) for question, got in pairs if got.reason(k)]:
        counts = ", ".join(f"{n} {reason}" for reason, n in document["ozet"]["nedenler"].items())
        yield f"\n{paint(f'{len(failures)} failed', 'bold')}: {counts}"
        for question, got in failures:
            yield from map(printable, _failure(question, got, k))
    yield "\n" + printable(f"Saved {measured.path}")


def _summary(document: dict[str, Any], generated: int) -> Iterator[str]:
    summary, k = document["ozet"], document["k"]
    errors = f"{summary['hatali']} error(s)"
    yield (
        f"{paint(document['yontem'], 'bold')}: {len(document['sorular'])} question(s)"
        + (f" ({generated} generated), " if generated else ", ")
        + (paint(f"{errors} left out of the means", "red") if summary["hatali"] else errors)
        + (f", {document['atlanan']} skipped" if document["atlanan"] else "")
    )
    groups = {name: summary[name] for name in ("genel", *KINDS)} | summary["setler"]
    if summary["genel"]["n"]:
        columns = {"hit@1": "hit@1", "hit@3": "hit@3", f"hit@{k}": "hit@k"}
        columns[f"MRR@{outcome.depth(k)}"] = "mrr"
        yield f"\n{'':8} {'n':>6}  {'  '.join(f'{title:19}' for title in columns)}".rstrip()
        for name, group in groups.items():
            if group["n"]:
                cells = "  ".join(_cell(group, key) for key in columns.values())
                yield f"{name:8} {group['n']:6}  {cells}"
        yield paint("In brackets: the 95% interval.", "dim")
    if (bans := summary["olumsuz"])["n"]:
        line = f"Forbidden notes in the top {k}: {bans['ihlal']} of {bans['n']} question(s)"
        yield paint(line, "red") if bans["ihlal"] else line
    if stage := summary["asama"]:
        yield (
            f"Among the candidates (the ceiling): {stage['tavan']:.3f}; "
            f"in the top {k} after ranking: {stage['hit@k']:.3f}"
        )


def _cell(group: dict[str, Any], key: str) -> str:
    low, high = group["aralik"][key]
    return f"{group[key]:.3f} " + paint(f"[{low:.3f} {high:.3f}]", "dim")


def _repeats(repeats: dict[str, Any], k: int) -> Iterator[str]:
    yield f"\n{repeats['n']} runs"
    for title, spread in ((f"hit@{k}", repeats["hit@k"]), ("MRR", repeats["mrr"])):
        if spread:
            yield "  {}: {ortalama:.3f} ({min:.3f} to {max:.3f})".format(title, **spread)
    yield _listed("unstable", repeats["kararsiz"])


def _comparison(compared: dict[str, Any] | None) -> Iterator[str]:
    if not compared:
        yield "\nNothing to compare with: no earlier result in the folder answers these questions."
        return
    before, now = compared["once"], compared["simdi"]
    yield "\n" + printable(
        f"Against {compared['dosya']} ({compared['yontem']}), {compared['n']} question(s) in common"
    )
    if now["mrr"] is not None:
        yield f"  hit@{compared['k']}: {before['hit@k']:.3f} -> {now['hit@k']:.3f}"
        verdict = paint(*_VERDICTS[compared["karar"]])
        yield f"  MRR: {before['mrr']:.3f} -> {now['mrr']:.3f}, {verdict} (p = {compared['p']:.2g})"
    if before["ihlal"] or now["ihlal"]:
        yield f"  violations: {before['ihlal']} -> {now['ihlal']}"
    yield _listed("won", compared["kazanilan"])
    yield _listed("lost", compared["kaybedilen"])


def _listed(title: str, ids: list[str]) -> str:
    return printable(f"  {title} ({len(ids)}): {', '.join(ids)}" if ids else f"  {title}: none")


def _failure(question: Question, got: Outcome, k: int) -> Iterator[str]:
    text = masking.mask(question.text)
    shortened = text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
    yield f"  {got.id} [{got.reason(k)}] {shortened}"
    if got.error:
        yield f"    error:     {got.error}"
    if got.violates(k):
        first = outcome.first_rank(got.forbidden, got.sources)
        if first and first <= k:
            yield f"    forbidden: {got.sources[first - 1]} (rank {first})"
        else:
            banned = " or ".join(got.forbidden)
            yield f"    forbidden: {banned} (rank {got.forbidden_rank} in a repeat)"
    if got.expected and not got.error and not got.hit(k):
        place = f"rank {got.rank}" if got.rank else f"not in the top {outcome.depth(k)}"
        yield f"    expected:  {', '.join(got.expected)} ({place})"
        yield f"    came:      {', '.join(got.sources[: min(k, _SHOWN_SOURCES)]) or 'nothing'}"
