"""The files that a vault's listing passed over, counted by reason."""

from collections.abc import Collection, Iterable, Iterator

from sistem_oss.kasa.scope import listing as walk
from sistem_oss.kasa.scope.listing import Listing, Walker
from sistem_oss.kasa.scope.settings import FILE, Settings

MEANINGS = {
    walk.FILE_TYPE: "file(s) of another type",
    walk.DOT_FOLDER: "note(s) in dot folders",
    walk.LINK: "linked folder(s) or note(s)",
    walk.DEPENDENCIES: "dependency folder(s)",
    walk.EXCLUDED: "excluded note(s)",
}


def collect(
    root: str, passed_over: Iterable[tuple[str, str]], read: Collection[str]
) -> dict[str, list[str]]:
    """By reason, the files that were not read. A link or a dependency folder stands for itself."""
    walker = Walker(root, Settings("", FILE))
    listed = set(read)
    found: dict[str, list[str]] = {}
    for reason, path in passed_over:
        is_counted_inside = path.endswith("/") and reason in (walk.DOT_FOLDER, walk.EXCLUDED)
        inside = _texts(walker.below(path)) if is_counted_inside else [path]
        found.setdefault(reason, []).extend(file for file in inside if file not in listed)
    return {reason: sorted(found[reason]) for reason in MEANINGS if found.get(reason)}


def remedy(reason: str, path: str) -> str:
    """How to have `path` read, which `reason` kept out."""
    if reason == walk.EXCLUDED:
        return f"haric in {FILE} names it"
    if reason == walk.FILE_TYPE:
        return f'uzanti = ["{path.rpartition(".")[2]}"] in {FILE} reads it'
    if reason == walk.DOT_FOLDER:
        path = path[: path.index("/", f"/{path}".index("/."))]
    return f'ekle = ["{path.removesuffix("/")}"] in {FILE} reads it'


def _texts(listing: Listing) -> Iterator[str]:
    yield from listing.paths()
    yield from (path for reason, path in listing.passed_over if reason == walk.FILE_TYPE)
