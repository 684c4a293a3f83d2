"""`kabul`: freeze acceptance tests, or approve one version of a file."""

import os

from sistem_oss.akis.census import stored, taking
from sistem_oss.akis.commands import parser
from sistem_oss.akis.execution import done
from sistem_oss.akis.lane import frozen
from sistem_oss.akis.lane.job import FROZEN, inside
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.tree.disk import Disk
from sistem_oss.akis.tree.gitignore import Ignores
from sistem_oss.akis.tree.names import decode
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.text import printable


def run(argv: list[str]) -> int:
    options = parser(
        "kabul",
        "Freeze files as they are: acceptance tests, or an approved version of a protected file.",
        "../job ../lane tests/test_accept.py",
    )
    options.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file or folder, relative to <wt>"
    )
    args = options.parse_args(argv)
    lane = Lane.open(args.job, args.worktree)
    job = lane.job
    disk = Disk(lane.root, "")
    ignores = Ignores(lane.manifest())
    hashes = {}
    for typed in args.paths:
        for path in _files(lane.root, typed, ignores):
            if (digest := disk.sha256(path)) is None:
                raise AvluError(
                    f"{decode(path)} is not a regular file in {lane.root}, so it cannot be frozen"
                )
            hashes[decode(path)] = digest
    with job.locked():
        everything = job.frozen | hashes
        census = stored.load(job)
        if census is not None and job.base:
            stored.save(
                job,
                job.base,
                taking.with_frozen(census, lane, list(hashes)),
            )
        files.write_atomic(job.path(FROZEN), frozen.render(everything))
    print(f"Froze {len(hashes)} file(s); {len(everything)} in all.")
    if census is not None:
        print(printable(done.census_line(lane)))
    return 0


def _files(root: str, typed: str, ignores: Ignores) -> list[bytes]:
    """The file that was typed, or the files of that folder that are not caches or ignored."""
    place = os.path.join(root, typed)
    if not os.path.lexists(place):
        place = os.path.join(root, typed.replace("\\", "/"))
    place = os.path.abspath(place)
    place = os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))
    if not inside(root, place):
        raise AvluError(f"{typed} is outside the worktree; give a path relative to {root}")

    def relative(*parts: str) -> bytes:
        return os.fsencode(os.path.relpath(os.path.join(*parts), root).replace(os.sep, "/"))

    if os.path.islink(place) or not os.path.isdir(place):
        return [relative(place)]
    found = []
    for folder, subfolders, names in os.walk(place, onerror=_raise):
        subfolders[:] = [
            s for s in subfolders if s != ".git" and not ignores.covers(relative(folder, s) + b"/")
        ]
        found += [relative(folder, name) for name in names if name != ".git"]
    if kept := [path for path in found if not ignores.covers(path)]:
        return kept
    raise AvluError(f"{typed} holds no file that could be frozen; name ignored files one by one")


def _raise(error: OSError) -> None:
    raise error
