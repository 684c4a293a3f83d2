"""What `kos` keeps out of a commit: files that git ignores, and new secrets."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping

from sistem_oss.akis import gizli
from sistem_oss.akis.changes import ignored
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.masking import values
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.akis.model.paths import encode
from sistem_oss.akis.model.verdict import Verdict, Violation
from sistem_oss.akis.runs.shell import shells
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, checkout
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.secrets import randomness, secret_shapes

# A variable with a secret's name may hold a plain word or a path.
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s/~]\S{7,}")
_WORD = re.compile(r"[A-Za-z0-9+/_-]{16,}")


def untracked(changes: Changes, paths: list[str]) -> set[str]:
    """Those of `paths` that git ignores now, or that the set-up command put in the lane."""
    manifest = changes.manifest
    new = [path for path in paths if not manifest.tracked.get(encode(path))]
    lay_there = {path for path in new if manifest.recorded.get(encode(path))}
    return lay_there | checkout.ignored(Store(changes.root), new)


def known_secrets(changes: Changes) -> dict[str, str]:
    """The secrets of the environment and of private files, each with where it is from."""
    found = {each: n for n, value in os.environ.items() for each in gizli.secret_values({n: value})}
    secret_files = SecretFiles([changes.root])
    for place in filter(os.path.isfile, secret_files.all()):
        path = os.path.relpath(place, changes.root).replace(os.sep, "/")
        is_set_up = files.is_inside(changes.root, place) and untracked(changes, [path])
        if is_set_up or secret_files.is_private(place):
            with contextlib.suppress(OSError, AvluError):
                found |= dict.fromkeys(values.of_file(place, secret_files), os.path.basename(place))
    return {value: name for value, name in found.items() if _DISTINCTIVE.fullmatch(value)}


def secrets_in(changes: Changes, text: str, known: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The kind and the text of each secret that is no placeholder."""
    for value, name in known.items():
        # An `.env` often keeps the password of its template, which the base holds for all to see.
        asked = ("grep", "-qF", "-f-", changes.manifest.base)
        if value in text and not call.attempt(changes.root, *asked, stdin=os.fsencode(value)).ok:
            yield f"a value from {name}", value
    for kind, start, end in secret_shapes.find(text):
        if any(map(randomness.is_random, _WORD.findall(text, start, end))):
            yield kind, text[start:end]


def new_secrets(changes: Changes) -> Iterator[Violation]:
    """One for each file that would be committed. A person's approval of the file settles it."""
    passed_over = {*untracked(changes, changes.differing), *changes.terms.frozen}
    known = known_secrets(changes)
    for path in (path for path in changes.differing if path not in passed_over):
        text = changes.text_on_disk(path) or ""
        new = (
            found
            for found in secrets_in(changes, text, known)
            if found[1] not in changes.base.text(path)
        )
        if found := next(new, None):
            yield Violation(
                "sir",
                path,
                f"This looks like a secret ({found[0]}), and it would be committed.",
                text.count("\n", 0, text.index(found[1])) + 1,
                "Take it out, or keep it in a file that git ignores.",
                approvable=True,
            )


def needed_by_the_tests(
    changes: Changes, verdict: Verdict, set_up: str, at_work: range
) -> Iterator[Violation]:
    """The work was judged with the files that git ignores, and is committed without them.

    `at_work` is the time, in nanoseconds, in which the writer may have made such files.
    """
    if verdict.violations or not verdict.runs or verdict.runs[0].exit_code:
        return
    made = {p for p, status in ignored.files_of(changes).items() if status.st_ctime_ns in at_work}
    made |= {p for p in untracked(changes, changes.differing) if not changes.base.has(p)}
    # A build folder may hold thousands, so one approval settles all of a folder's.
    settled = set(map(_group, {*changes.terms.frozen, *changes.terms.approved} & made))
    lost = sorted(path for path in made if _group(path) not in settled)
    if not lost:
        return
    with shells.in_copy(changes, lambda: dict.fromkeys(lost)) as (bash, _):
        if bash.run(changes.terms.done).result.ok:
            return
        # The writer may only have built again what the set-up command builds.
        if set_up and bash.run(set_up).result.ok and bash.run(changes.terms.done).result.ok:
            return
    for path in sorted({_group(path): path for path in lost}.values()):
        yield Violation(
            "bitti",
            path,
            "The tests fail without the new files that git ignores, such as this one.",
            advice="It will not be committed. Stop ignoring it and `git add` it, or do without it.",
            approvable=True,
        )


def _group(path: str) -> str:
    return path.partition("/")[0]
