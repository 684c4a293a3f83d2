"""What a lane is opened with: from flags, then the base's `avlu.toml`, then the base's files."""

import argparse
import os
from typing import Any, NamedTuple

from sistem_oss.akis.documents import contract
from sistem_oss.akis.documents.outline import LIMIT
from sistem_oss.akis.manifest import commit
from sistem_oss.akis.manifest.base import ManifestBase
from sistem_oss.akis.model import option_flags
from sistem_oss.akis.model.change import Base
from sistem_oss.akis.model.paths import decode
from sistem_oss.akis.model.terms import GROWING, LOCKED, SETTINGS_FILE, Options, Terms
from sistem_oss.akis.reach import projects
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.text import fold

_TEXTS = {"bitti": "a command", "hazirlik": "a command", "kip": "a mode"}
_LISTS = {"muaf": "a list of globs", "izin": "a list of variables"}
_KEYS = _TEXTS | _LISTS | dict.fromkeys(option_flags.SWITCHES, "true or false")


class Plan(NamedTuple):
    owned: list[str]
    exempt: list[str]
    contract: str = ""
    """The contract's text."""
    done: str = ""
    """The done command, if the contract has none."""
    set_up: str = ""
    mode: str = ""
    """Empty leaves the job directory's own, or else `kilitli`."""
    options: Options = Options()
    done_source: str = ""
    """Where the done command came from, to tell the user."""
    lost: tuple[str, ...] = ()

    def terms(self) -> Terms:
        """For a verdict that needs no job directory."""
        owned, exempt = Globs(self.owned), Globs(self.exempt)
        return Terms(owned, exempt, Globs(()), self.done, self.mode, (), self.options, self.lost)


def add_flags(options: argparse.ArgumentParser, *, mode: str, opens_worktree: bool = True) -> None:
    """`mode` is the command's default. A command with no worktree of its own takes fewer flags."""
    add = options.add_argument
    add("--bitti", metavar="CMD", help="the done command, which runs the tests")
    add(
        "--sahiplik",
        action="append",
        default=[],
        required=mode == LOCKED,
        metavar="GLOB",
        help="what the writer may change; repeatable",
    )
    add(
        "--muaf",
        action="append",
        default=[],
        metavar="GLOB",
        help="tests or runner files that may change freely; repeatable",
    )
    add(
        "--kip",
        type=fold,
        choices=(LOCKED, GROWING),
        help=f"{LOCKED}: test files may not change; {GROWING}: they may grow (default: {mode})",
    )
    option_flags.add(options)
    if opens_worktree:
        add("--sozlesme", metavar="F", help="the contract: items and the done command")
        add("--taban", default="HEAD", metavar="REV", help="the base commit (default: HEAD)")
        add("--hazirlik", metavar="CMD", help="a set-up command to run in the worktree first")
        add("--sayimsiz", action="store_true", help="take no test census")


def from_flags(args: argparse.Namespace, worktree: str) -> Plan:
    path = getattr(args, "sozlesme", None)
    plan = Plan(
        owned=_globs("--sahiplik", args.sahiplik, worktree),
        exempt=_globs("--muaf", args.muaf, worktree),
        contract=_checked_contract(path) if path else "",
        done="" if args.bitti is None else _checked_command(_typed(args.bitti), "--bitti"),
        set_up=_typed(getattr(args, "hazirlik", None) or ""),
        mode=args.kip or "",
        options=option_flags.given(args),
        done_source="--bitti",
    )
    if own := contract.parse(plan.contract).done:
        if plan.done not in ("", own):
            raise AvluError(f"--bitti and the `bitti` block of {path} differ; keep one")
        return plan._replace(done="", done_source=str(path))
    return plan


def completed(plan: Plan, root: str, base_commit: str) -> Plan:
    """Fill in what the flags left open. Only the base is read, never the writer's files."""
    return completed_from(plan, root, ManifestBase(root, commit.manifest_of(root, base_commit)))


def with_stored_options(plan: Plan, root: str, revision: str) -> Plan:
    """`ac` takes its terms from its flags, and only the options from the base's settings."""
    try:
        (content,) = Store(root).files_at(revision, [SETTINGS_FILE.encode()])
    except (AvluError, OSError):
        # Opening the lane names the cause.
        return plan
    table = _settings((content or b"").decode("utf-8-sig", "replace"))
    return plan._replace(options=plan.options.plus(option_flags.of_table(table)))


def completed_from(plan: Plan, root: str, base: Base, *, holds_work: bool = False) -> Plan:
    """If `root` `holds_work`, a project that is gone there is not run, and that needs approval."""
    table = _settings(base.text(SETTINGS_FILE))
    plan = plan._replace(
        owned=plan.owned or ["**"],
        exempt=plan.exempt or table.get("muaf", []),
        set_up=plan.set_up or table.get("hazirlik", ""),
        mode=plan.mode or table.get("kip", GROWING),
        options=plan.options.plus(option_flags.of_table(table)),
    )
    if plan.done or contract.parse(plan.contract).done:
        return plan
    if "bitti" in table:
        return plan._replace(done=table["bitti"], done_source=f"{SETTINGS_FILE} in the base")
    if not (suites := projects.find(base, root)):
        raise AvluError(
            "no test command was found; give --bitti CMD, "
            f"or commit it as `bitti` under [akis] in {SETTINGS_FILE}"
        )
    lost = {suite: projects.lost_manifests(suite, base, root) for suite in suites if holds_work}
    if remaining := [suite for suite in suites if not lost.get(suite)]:
        suites = remaining
        plan = plan._replace(lost=tuple(path for paths in lost.values() for path in paths))
    return plan._replace(done=projects.done_command(suites), done_source="the project's files")


def _settings(text: str) -> dict[str, Any]:
    if not text:
        return {}
    import tomllib

    place = f"{SETTINGS_FILE} in the base"
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise AvluError(f"{place} is not valid TOML ({error})") from None
    table: Any = next((value for key, value in document.items() if fold(key) == "akis"), {})
    if not isinstance(table, dict):
        raise AvluError(f"{place}: `akis` must be a table")
    settings: dict[str, Any] = {}
    for typed, value in table.items():
        key = fold(typed)
        if key not in _KEYS:
            raise AvluError(f"{place}: [akis] has no key `{typed}`; it has {', '.join(_KEYS)}")
        values = value if key in _LISTS and isinstance(value, list) else [value]
        kind, quotes = (bool, "without") if key in option_flags.SWITCHES else (str, "in")
        if not all(isinstance(each, kind) for each in values):
            raise AvluError(f"{place}: [akis] {key} must be {_KEYS[key]}, {quotes} quotes")
        settings[key] = values if key in _LISTS else value
    if "kip" in settings:
        settings["kip"] = fold(settings["kip"].strip())
        if settings["kip"] not in (LOCKED, GROWING):
            raise AvluError(f'{place}: [akis] kip must be "{LOCKED}" or "{GROWING}"')
    if "bitti" in settings:
        settings["bitti"] = _checked_command(settings["bitti"], f"{place}: bitti")
    return settings


def _typed(argument: str) -> str:
    """An argument's own bytes as text, whatever the locale."""
    return decode(os.fsencode(argument))


def _globs(flag: str, globs: list[str], worktree: str) -> list[str]:
    root = os.path.abspath(worktree)
    lines = []
    for glob in globs:
        if os.path.isabs(glob) and files.is_inside(root, glob):
            glob = os.path.relpath(glob, root)
        if ", " in glob and not os.path.lexists(os.path.join(root, glob)):
            raise AvluError(f"{flag} {glob!r} looks like a list; repeat the flag for each glob")
        lines += _typed(glob).split("\n")
    if globs and not Globs(lines).lines:
        raise AvluError(f"{flag} is empty; give a glob such as 'src/**'")
    return lines


def _checked_command(command: str, place: str) -> str:
    command = command.replace("\r\n", "\n").strip()
    for problem in (
        ["it is empty"] if contract.is_empty(command) else contract.syntax_problems(command)
    ):
        raise AvluError(f"{place}: {problem}")
    return command


def _checked_contract(path: str) -> str:
    text = files.read_text(path, LIMIT)
    parsed = contract.parse(text, as_bash=True)
    parsed.require_usable(path)
    if not parsed.items and parsed.done is None:
        raise AvluError(f"{path}: {contract.NO_ITEMS}")
    return text
