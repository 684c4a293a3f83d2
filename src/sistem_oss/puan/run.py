"""A measuring run from end to end: refuse early, measure, show, write."""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING

from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import project
from sistem_oss.puan.report import text_report
from sistem_oss.puan.result import badge, baseline, document, saved_runs
from sistem_oss.puan.secret_gate import gitleaks
from sistem_oss.puan.secret_gate.checkpoint import Checkpoint

if TYPE_CHECKING:
    import argparse

    from sistem_oss.puan.config import Config
    from sistem_oss.puan.result.schema import Result

TREND_LENGTH = 60


def score(root: str, config: Config, args: argparse.Namespace) -> int:
    if args.rozet and (changes := _unannounced_changes(root, config)):
        cli.warn(f"sistem-puani: nothing was written. {changes}")
        if args.json:
            cli.print_json({"surum": 1, "hata": changes})
        return 1
    before = _baseline(root) if args.gerileme else None
    if args.html and not os.path.isdir(os.path.dirname(args.html) or "."):
        raise AvluError(f"cannot write {args.html}: its folder does not exist")
    if args.yenile and not _can_refresh(config):
        cli.warn(
            "--yenile: avlu.toml sets neither vault under [hafiza] nor kos under [orkestrasyon]"
        )

    # A score that is published rests on a scan of the whole history.
    checkpoint = Checkpoint(root, gitleaks.identity(config), whole=args.rozet or args.yenile)
    with gitleaks.reading_history(root, config, checkpoint.commit) as history:
        # gitleaks takes longest, so it is at work while the rest is imported.
        from sistem_oss.puan.measure import measure
        from sistem_oss.puan.workspace import Workspace

        measured = measure(Workspace.of(root, config, refresh=args.yenile), history, checkpoint)
    regression = baseline.regression(before, measured) if before else None
    try:
        saved_runs.save(root, measured)
        _write_files(root, measured, args, regressed=bool(regression and regression.found))
    finally:
        # A run can take minutes, so its result is shown even when it cannot be written.
        if args.json:
            cli.print_json(measured)
        else:
            print("\n".join(text_report.lines(measured, os.path.basename(root))))
            if not (config.settings or config.plugins or config.excluded):
                print("\nNext: sistem-puani --baslat connects what this repository already has.")
        if regression:
            lines = text_report.regression_lines(regression)
            print("\n".join(lines), file=sys.stderr if args.json else sys.stdout)
    return int(bool(regression and regression.found))


def _write_files(root: str, measured: Result, args: argparse.Namespace, regressed: bool) -> None:
    # What is written together with the badge is meant to be published.
    shown = document.published(measured) if args.rozet else measured
    if args.html:
        from sistem_oss.puan.report import html_report

        history = saved_runs.newest(root, TREND_LENGTH)
        page = html_report.page(shown, history, os.path.basename(root))
        files.write_atomic(args.html, page, shared=args.rozet)
    if args.rozet and regressed:
        cli.warn(f"{document.FILE_NAME} stays as it is; --rozet alone accepts the regression")
    elif args.rozet:
        files.write_json(os.path.join(root, document.FILE_NAME), shown, shared=True)
        files.write_json(os.path.join(root, badge.FILE_NAME), badge.of(shown), shared=True)


def _can_refresh(config: Config) -> bool:
    from sistem_oss.puan.collectors.memory import default_vault

    named = {"hafiza.vault", "hafiza.sorular", "orkestrasyon.kos", "oss.test"}
    return bool(named & config.settings.keys()) or os.path.isdir(default_vault())


def _baseline(root: str) -> Result:
    path = os.path.join(root, document.FILE_NAME)
    if not os.path.exists(path):
        raise AvluError(f"--gerileme needs a {document.FILE_NAME}; sistem-puani --rozet writes it")
    return document.read(path)


def _unannounced_changes(root: str, config: Config) -> str | None:
    """How the definition became easier than the committed one, with no new `tanim_surumu`."""
    content = project.committed_file(root, document.FILE_NAME)
    if content is None:
        return None
    name = f"the committed {document.FILE_NAME}"
    try:
        committed = document.usable(json.loads(content), name)
    except (ValueError, RecursionError):
        raise AvluError(f"{name} is not valid JSON; commit a whole one, or its removal") from None
    before = [row for row in committed["olcutler"] if row["id"] not in document.built_in_ids()]
    plugins, excluded, version = config.definition
    changes = list(baseline.loosened(before, plugins))
    if left_out := ", ".join(baseline.narrowed(committed, excluded)):
        changes.append(f"the profile now leaves out {left_out}")
    if not changes or version > committed["tanim_surumu"]:
        return None
    return (
        f"Against {name}, {'; '.join(changes)}. If that is meant, put "
        f"tanim_surumu = {committed['tanim_surumu'] + 1} at the top of avlu.toml."
    )
