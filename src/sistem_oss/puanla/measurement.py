"""One measurement, from a question file to a stored result."""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sistem_oss.kasa import paths
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.terminal import Progress
from sistem_oss.puanla.methods import selection
from sistem_oss.puanla.methods.selection import Method
from sistem_oss.puanla.questions import question_set
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results import comparison, metrics, outcome, result_file
from sistem_oss.puanla.results.outcome import Outcome

_NAMED_PATHS = 50


class Plan(NamedTuple):
    vault: Vault
    questions_file: str
    method: Method
    folder: str | None = None
    """Where the result goes, if not to the vault's default."""
    k: int = outcome.DEFAULT_K
    only_set: str | None = None
    repeats: int = 1
    label: str | None = None
    compare: bool = False


class Measurement(NamedTuple):
    path: str
    document: dict[str, Any]
    asked: list[Question]
    outcomes: list[Outcome]


def measure(plan: Plan) -> Measurement:
    """Run and save. After Ctrl-C the answers so far are saved, marked as incomplete."""
    chosen = _chosen(plan)
    asked = selection.allowed(plan.method, plan.vault, chosen)
    if skipped := len(chosen) - len(asked):
        skipping = (
            f"skipped {skipped} question(s) made from notes that may not be sent or are gone; "
            "--yontem sozcuk measures them"
        )
        if not asked:
            raise AvluError(f"nothing is left to measure: {skipping}")
        cli.warn(skipping)
    _name_unknown_paths(plan.vault, asked)

    folder = plan.folder or result_file.default_folder(plan.vault.root)
    started = datetime.now().astimezone()
    runs: list[list[Outcome]] = []
    with (
        selection.opened(plan.method, plan.vault, outcome.depth(plan.k)) as ask,
        result_file.reserved(folder, started, plan.label) as path,
    ):
        try:
            _collect(runs, ask, asked, plan)
        except KeyboardInterrupt:
            if runs and runs[0]:
                files.write_json(path, _document(plan, started, runs, skipped, interrupted=True))
                cli.warn(f"interrupted; the answers so far are in {path}")
            raise
        document = _document(plan, started, runs, skipped, interrupted=False)
        outcomes = _merged(runs)
        if plan.compare:
            earlier = result_file.newest_first(folder)
            document["karsilastirma"] = comparison.with_previous(earlier, asked, outcomes, plan.k)
        files.write_json(path, document)
    return Measurement(path, document, asked, outcomes)


def _chosen(plan: Plan) -> list[Question]:
    every = question_set.load(plan.questions_file)
    chosen = [question for question in every if plan.only_set in (None, question.set)]
    if not chosen:
        raise AvluError(
            f"{plan.questions_file} has no question in the set {plan.only_set}; "
            "sistem-ayir fills the sets from a result"
        )
    return chosen


def _name_unknown_paths(vault: Vault, asked: Sequence[Question]) -> None:
    """A mistyped path is a miss that no search can mend, or a ban that none can break."""
    listing = vault.listing()
    listed = {paths.key(p) for p in listing.paths() if p.startswith(tuple(listing.folders))}
    unknown: dict[str, str] = {}
    for question in asked:
        for role, named in (("expects", question.expected), ("forbids", question.forbidden)):
            for path in named:
                if paths.key(path) not in listed:
                    unknown.setdefault(path, f"{question.id} {role} {path}")
    for path, claim in list(unknown.items())[:_NAMED_PATHS]:
        exists = os.path.isfile(os.path.join(vault.root, path))
        cli.warn(f"{claim}, which is not {'among the notes read' if exists else 'in the vault'}")
    if len(unknown) > _NAMED_PATHS:
        cli.warn(f"and {len(unknown) - _NAMED_PATHS} more such paths; is this the right vault?")


def _collect(
    runs: list[list[Outcome]], ask: selection.Ask, asked: Sequence[Question], plan: Plan
) -> None:
    with Progress(plan.method.name, len(asked) * plan.repeats) as progress:
        for _ in range(plan.repeats):
            runs.append(run := [])
            for question, answer in zip(asked, ask(asked), strict=True):
                run.append(outcome.judge(question, answer, plan.k))
                progress.advance()


def _merged(runs: list[list[Outcome]]) -> list[Outcome]:
    if len(runs) == 1:
        return runs[0]
    return [outcome.merge([run[i] for run in runs if i < len(run)]) for i in range(len(runs[0]))]


def _document(
    plan: Plan, started: datetime, runs: list[list[Outcome]], skipped: int, *, interrupted: bool
) -> dict[str, Any]:
    outcomes = _merged(runs)
    return {
        "surum": result_file.VERSION,
        "zaman": started.isoformat(timespec="microseconds"),
        "soru_dosyasi": os.path.realpath(plan.questions_file),
        "yontem": plan.method.name,
        "jev": plan.method.jev,
        "etiket": plan.label,
        "k": plan.k,
        "set": plan.only_set,
        "tam": not interrupted and not plan.only_set,
        "kesildi": interrupted,
        "atlanan": skipped,
        "ozet": metrics.summary(outcomes, plan.k),
        "tekrar": metrics.repeats([run for run in runs if len(run) == len(outcomes)], plan.k),
        "sorular": [result_file.row(one, plan.k) for one in outcomes],
    }
