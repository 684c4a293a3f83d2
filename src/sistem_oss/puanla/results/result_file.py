"""Result files: their rows, their names, and reading them back."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sistem_oss.kasa.kinds import registry
from sistem_oss.kasa.scope.listing import Walker
from sistem_oss.kasa.scope.settings import FILE, Settings
from sistem_oss.ortak import cli, files, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results.outcome import MOST_K, Outcome, first_rank, relabel

VERSION = 1
FILE_LIMIT = 512 * files.MB
_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{4}.*\.json")
_TIME = re.compile(rb'"zaman"\s*:\s*"([^"]{1,40})"')


class Result(NamedTuple):
    path: str
    time: datetime
    method: str
    k: int
    complete: bool
    """False after `--set` or an interrupt."""
    interrupted: bool
    skipped: int
    """How many local questions the method was not given."""
    outcomes: list[Outcome]
    questions_file: str | None = None
    """Its real path. Results of avlu 0.1 do not name it."""

    def judged_by(self, questions: Sequence[Question]) -> dict[str, Outcome]:
        """By id, the answers to those of today's questions that it asked, under today's labels."""
        asked = {outcome.id: outcome for outcome in self.outcomes}
        judged = (relabel(asked[q.id], q) for q in questions if q.id in asked)
        return {outcome.id: outcome for outcome in judged if outcome}


def default_folder(vault_root: files.StrPath) -> str:
    root = os.fspath(vault_root)
    folders = Walker(root, Settings("", FILE)).vault().names
    layout = registry.layout(registry.sightings(root, (), folders))
    return os.path.join(root, *layout.results_folder.split("/"))


def _with_other_defaults(folder: files.StrPath) -> list[str]:
    """A vault's results stay in reach when its default folder changes."""
    place = os.fspath(folder)
    defaults = {os.path.normpath(kind.results_folder) for kind in registry.BY_NAME.values()}
    for default in defaults:
        if place.endswith(os.sep + default):
            return [place.removesuffix(default) + other for other in defaults]
    return [place]


@contextlib.contextmanager
def reserved(folder: str, time: datetime, label: str | None) -> Iterator[str]:
    """A path that no earlier or simultaneous run has. Getting it proves the folder writable."""
    for place in _with_other_defaults(folder):
        if place == folder or os.path.isdir(place):
            results_folder.make(place)
    stem = f"{time:%Y-%m-%d-%H%M}" + (f"-{label}" if label else "")
    for number in itertools.count(1):
        name = f"{stem}.json" if number == 1 else f"{stem}-{number}.json"
        claim = os.path.join(folder, f".{name}.tmp")
        try:
            open(claim, "x").close()
        except FileExistsError:
            continue
        except OSError as error:
            raise AvluError(f"cannot write in {folder}: {error.strerror}") from None
        try:
            if not os.path.lexists(path := os.path.join(folder, name)):
                yield path
                return
        finally:
            os.unlink(claim)


def row(outcome: Outcome, k: int) -> dict[str, Any]:
    """One of a result's `sorular`. It holds paths, and no text of a question or a note."""
    return {
        "id": outcome.id,
        "set": outcome.set,
        "tur": outcome.kind,
        "beklenen": outcome.expected,
        "yasak": outcome.forbidden,
        "kaynaklar": outcome.sources,
        "sira": outcome.rank,
        "ihlal": outcome.violates(k),
        "hata": outcome.error,
        "neden": outcome.reason(k),
        "yasak_sira": outcome.forbidden_rank,
        "adayda": outcome.among_candidates,
        "uretilmis": outcome.generated,
        "iz": outcome.fingerprint,
        "mezun": outcome.graduated,
    }


def read(path: files.StrPath) -> Result:
    document = files.read_json(path, FILE_LIMIT)
    if not isinstance(document, dict) or "sorular" not in document:
        raise AvluError(f"{path} is not a result of sistem-puanla")
    try:
        if document["surum"] != VERSION:
            raise AvluError(f"{path} has the unknown surum {document['surum']!r:.20}; update avlu")
        k = _checked(document["k"], int)
        return Result(
            path=os.fspath(path),
            time=_time(document["zaman"]),
            method=_checked(document["yontem"], str),
            k=k,
            complete=_checked(document.get("tam", True), bool),
            interrupted=_checked(document.get("kesildi", False), bool),
            skipped=_checked(document.get("atlanan", 0), int),
            outcomes=[_outcome(row, k) for row in _checked(document["sorular"], list)],
            questions_file=_checked(document.get("soru_dosyasi") or "", str) or None,
        )
    except KeyError as missing:
        raise AvluError(f"{path} is damaged: the key {missing} is missing") from None
    except (TypeError, ValueError, OverflowError) as fault:
        raise AvluError(f"{path} is damaged: {fault}") from None


def newest_first(folder: files.StrPath) -> Iterator[Result]:
    """The folder's results by their own times, parsed as they are asked for.

    One that cannot be read is named on stderr and passed over.
    """
    timed = []
    for place in filter(os.path.isdir, _with_other_defaults(folder)):
        for name in filter(_NAME.fullmatch, os.listdir(place)):
            with _passing_over(path := os.path.join(place, name)):
                stamp = _TIME.search(files.read_bytes(path, FILE_LIMIT))
                timed.append((_time(stamp[1].decode() if stamp else ""), path))
    for _, path in sorted(timed, reverse=True):
        with _passing_over(path):
            yield read(path)


@contextlib.contextmanager
def _passing_over(path: str) -> Iterator[None]:
    try:
        yield
    except (AvluError, OSError) as error:
        cli.warn(f"passed over: {cli.describe(error)}")
    except (ValueError, OverflowError):
        cli.warn(f'passed over: {path} has no readable "zaman"')


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def _outcome(row: dict[str, Any], k: int) -> Outcome:
    _checked(row, dict)
    expected, forbidden, sources = (
        [_checked(path, str) for path in _checked(value or [], list)]
        for value in (row["beklenen"], row.get("yasak"), row["kaynaklar"])
    )
    # A row from another tool may list fewer sources than it ranked.
    stated = _checked(row.get("sira") or 0, int)
    if expected and len(sources) < stated <= MOST_K and not first_rank(expected, sources):
        sources += [""] * (stated - len(sources) - 1) + expected[:1]
    # The sources are those of the first repeat, and a violation may be from a later one.
    forbidden_ranks = (
        first_rank(forbidden, sources),
        _checked(row.get("yasak_sira") or 0, int),
        k if row.get("ihlal") else None,
    )
    return Outcome(
        id=str(row["id"]) if type(row["id"]) is int else _checked(row["id"], str),
        set=row.get("set"),
        kind=row.get("tur", ""),
        expected=expected,
        forbidden=forbidden,
        sources=sources,
        rank=first_rank(expected, sources),
        forbidden_rank=min(filter(None, forbidden_ranks), default=None),
        among_candidates=row.get("adayda"),
        error=str(row["hata"]) if row.get("hata") else None,
        generated=bool(row.get("uretilmis")),
        fingerprint=row.get("iz"),
        graduated=bool(row.get("mezun")),
    )


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"found {value!r:.40} in place of a {kind.__name__}")
    return value
