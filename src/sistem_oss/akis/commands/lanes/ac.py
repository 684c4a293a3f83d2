"""`ac`: open a lane: record the base, the ownership and the test census."""

import argparse
import contextlib
import os
from collections.abc import Iterator

from sistem_oss.akis.census import stored, taking
from sistem_oss.akis.census.roll import Census
from sistem_oss.akis.commands import parser
from sistem_oss.akis.documents import contract
from sistem_oss.akis.documents.outline import LIMIT
from sistem_oss.akis.execution import done, durations, shell
from sistem_oss.akis.lane.job import BASE, CONTRACT, EVIDENCE, ITEM_LOG, OWNED, Job, inside
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.tree import commit, gitignore, record
from sistem_oss.akis.tree.disk import Disk
from sistem_oss.akis.tree.manifest import Manifest
from sistem_oss.akis.tree.names import decode
from sistem_oss.akis.tree.scan import Scan
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import checkout
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "ac",
        "Open a lane. If <wt> does not exist, it becomes a worktree of the current repository.",
        "../job ../lane --sahiplik 'src/**' --sozlesme sozlesme.md --hazirlik 'npm ci'",
    )
    options.add_argument(
        "--sahiplik",
        action="append",
        required=True,
        metavar="GLOB",
        help="what the writer may change; repeatable",
    )
    options.add_argument("--sozlesme", metavar="F", help="the contract: items and the done command")
    options.add_argument(
        "--taban", default="HEAD", metavar="REV", help="the base commit (default: HEAD)"
    )
    options.add_argument(
        "--hazirlik", metavar="CMD", help="a set-up command to run in the worktree first"
    )
    options.add_argument("--sayimsiz", action="store_true", help="take no test census")
    args = options.parse_args(argv)
    job = Job(args.job)
    job.require_outside(os.path.realpath(args.worktree))
    durations.time_limit()
    _require_closed(job)
    contents = {OWNED: _ownership(args.sahiplik, args.worktree)}
    if args.sozlesme:
        contents[CONTRACT] = _checked_contract(args.sozlesme)
    if not os.path.lexists(args.worktree):
        checkout.add_worktree(os.path.abspath(args.worktree), args.taban)
        args.taban = "HEAD"
    root = job.worktree(args.worktree)
    base, _ = commit.resolve(root, args.taban)
    with _filling(job, contents):
        _open(job, root, base, args)
    print(printable(f"Opened {root} at {base[:12]}."))
    print(printable(done.census_line(Lane(Job(args.job), root))))
    return 0


def _open(job: Job, root: str, base: str, args: argparse.Namespace) -> None:
    _ = job.terms, job.items
    if args.hazirlik:
        _set_up(root, args.hazirlik)
    manifest = _recorded(root, base, after="set-up" if args.hazirlik else None)
    census = None
    if job.done is not None and not args.sayimsiz:
        census = taking.of_worktree(root, job.required_done())
        if written := Scan(Disk(root, base), manifest).run(full=False).changed:
            # What the done command writes is not the writer's doing, now or later.
            manifest = _recorded(root, base, after="done")
            manifest.personal_ignores += "".join(map(gitignore.rule_for, written))
    _store(job, manifest, census)


def _recorded(root: str, base: str, *, after: str | None) -> Manifest:
    try:
        return record.as_it_stands(root, base)
    except AvluError as error:
        raise AvluError(
            f"after the {after} command ran, {error}" if after else str(error)
        ) from None


def _store(job: Job, manifest: Manifest, census: Census | None) -> None:
    """Until `taban.sha` is written, the lane is as it was."""
    base = manifest.base
    manifest.save(job.manifest_path(base))
    stored.save(job, base, census)
    files.write_atomic(job.path(BASE), base + "\n")
    outdated = {*job.per_base_files(), job.path(EVIDENCE), job.path(ITEM_LOG)}
    for path in outdated - {job.manifest_path(base), job.census_path(base)}:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


@contextlib.contextmanager
def _filling(job: Job, contents: dict[str, str]) -> Iterator[None]:
    """Write the given files, and take back the new ones if the lane does not open."""
    os.makedirs(job.folder, exist_ok=True)
    with job.locked():
        _require_closed(job)
        new = [name for name in contents if not job.has(name)]
        try:
            for name, text in contents.items():
                files.write_atomic(job.path(name), text)
            yield
        finally:
            for name in () if job.has(BASE) else filter(job.has, new):
                os.unlink(job.path(name))


def _require_closed(job: Job) -> None:
    if job.has(BASE):
        raise AvluError(
            f"a lane is already open in {job.folder}; use another folder, or `taban` to rebase it"
        )


def _ownership(globs: list[str], worktree: str) -> str:
    root = os.path.abspath(worktree)
    lines = []
    for glob in globs:
        if os.path.isabs(glob) and inside(root, glob):
            glob = os.path.relpath(glob, root)
        if ", " in glob and not os.path.lexists(os.path.join(root, glob)):
            raise AvluError(f"--sahiplik {glob!r} looks like a list; repeat the flag for each glob")
        lines += decode(os.fsencode(glob)).split("\n")
    if not Globs(lines).lines:
        raise AvluError("--sahiplik is empty; give a glob such as 'src/**'")
    return "\n".join(lines) + "\n"


def _checked_contract(path: str) -> str:
    text = files.read_text(path, LIMIT)
    parsed = contract.parse(text)
    parsed.require_usable(path)
    if not parsed.items and parsed.done is None:
        raise AvluError(f"{path}: {contract.NO_ITEMS}")
    return text


def _set_up(root: str, command: str) -> None:
    cli.warn("Running the set-up command.")
    with shell.opened(root) as bash:
        result = bash.run(decode(os.fsencode(command))).result
        if not result.ok:
            last_lines = " | ".join(bash.output(result).strip().split("\n")[-3:])[-600:]
            raise AvluError(f"the set-up command exited {shell.exit_code(result)}: {last_lines}")
