"""`susturma`: the configuration of a checker in use is loosened, added or shadowed."""

import contextlib
import itertools
import posixpath
import re
from collections.abc import Iterator

from sistem_oss.akis.languages.syntaxes import MAX_CHARACTERS, SYNTAXES
from sistem_oss.akis.model.paths import folder_of, folders_above
from sistem_oss.akis.model.verdict import Violation
from sistem_oss.akis.rules.shortcuts import settings
from sistem_oss.akis.rules.shortcuts.settings import Settings
from sistem_oss.akis.rules.shortcuts.work import ChangedFile, Work
from sistem_oss.akis.syntax.source.syntax import NEVER, Checker

#: How many loosened settings of one file are named.
_MOST_SHOWN = 5
_REFERENCE = re.compile(r"""(?:from|require|extends?)\W{1,9}?["']([^"'\n]{1,200})["']""")
# A configuration may also import the project's own code, which is no setting.
_NAMED_LIKE_SETTINGS = r"(?i:conf|lint|rules?\.|base|shared|preset)|\.(?:json|toml|ya?ml)$"


def loosened_configuration(work: Work) -> Iterator[Violation]:
    checkers = {c: 0 for syntax in SYNTAXES for c in syntax.checkers}
    for checker in checkers:
        if checker.is_among(work.tools):
            for file in work.files:
                for word, fault in itertools.islice(_faults(file, checker, work), _MOST_SHOWN):
                    advice = f"Restore it, and fix what {checker.tools[0]} reports."
                    yield Violation("susturma", file.path, fault, _line(file, word), advice)


def _faults(file: ChangedFile, checker: Checker, work: Work) -> Iterator[tuple[str, str]]:
    """Each with a word that leads to its line."""
    tool = checker.tools[0]
    if file.path.rpartition("/")[2] in checker.ignore_files:
        added = set((file.new or "").split("\n")) - set((file.old or "").split("\n"))
        for line in sorted(line.strip() for line in added if line.strip()[:1] not in "#!")[:1]:
            yield line, f"This hides `{line}` from {tool}."
        return
    is_included = _is_included(file, checker, work)
    try:
        old = _settings(file.path, file.old, checker, is_included) or {}
    except ValueError:
        return
    try:
        new = _settings(file.path, file.new, checker, is_included)
    except ValueError:
        yield "", f"This configuration of {tool} cannot be read."
        return
    if new == (old or None) or not (is_included or _has_old_files(work, folder_of(file.path))):
        return
    extends = any(path[-1:] in (("extend",), ("extends",)) for path in new or ())
    is_added = new is not None and not old and not is_included and not extends
    if is_added and (shadowed := _governing(file.path, checker, work)):
        yield "", f"This new configuration of {tool} takes the place of {shadowed}."
        return
    for path in settings.loosenings(old, new or {}):
        yield "".join(path[-1:]), f"This loosens `{'.'.join(path) or 'the presets'}` of {tool}."


def _is_included(file: ChangedFile, checker: Checker, work: Work) -> bool:
    """Whether it is configuration that the checker does not find by its name alone."""
    name = file.path.rpartition("/")[2]
    if re.fullmatch(checker.files, name) or checker.files == NEVER:
        return False
    if file.old is not None and re.fullmatch(checker.variants, name):
        return True
    if not re.search(_NAMED_LIKE_SETTINGS, file.path):
        return False
    changed = {other.path: other.new or "" for other in work.files}
    names = "|".join(
        [checker.files, checker.variants, *(re.escape(n) for n, _ in checker.sections)]
    )
    for folder in folders_above(file.path):
        for other in work.base.children(folder):
            if other != file.path and re.fullmatch(names, other.rpartition("/")[2]):
                text = changed[other] if other in changed else work.base.text(other)
                targets = {
                    posixpath.normpath(folder + target) for target in _REFERENCE.findall(text)
                }
                if targets & {file.path, file.path.rpartition(".")[0]}:
                    return True
    return False


def _has_old_files(work: Work, folder: str) -> bool:
    """A package that is new, or that was removed whole, brings or takes its configuration."""
    deleted = {file.path for file in work.files if file.new is None}
    return any(path not in deleted for path in work.base.below(folder))


def _settings(
    path: str, text: str | None, checker: Checker, is_included: bool = False
) -> Settings | None:
    """None if there is no such file, or if it does not configure this checker."""
    name = path.rpartition("/")[2]
    sections = [section for file, section in checker.sections if file == name]
    is_own = re.fullmatch(checker.files, name) or (is_included and not sections)
    if text is None or not (is_own or sections):
        return None
    if len(text) > MAX_CHARACTERS:
        raise ValueError("too long")
    try:
        if is_own:
            return settings.read(name, text)
        return {k: v for s in sections for k, v in settings.read(name, text, s).items()} or None
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def _governing(path: str, checker: Checker, work: Work) -> str:
    """The base's nearest other configuration of this checker."""
    for folder in reversed(folders_above(path)):
        for other in work.base.children(folder):
            name = other.rpartition("/")[2]
            if other != path and re.fullmatch(checker.files, name):
                return other
            if other != path and any(name == shared for shared, _ in checker.sections):
                with contextlib.suppress(ValueError):
                    if _settings(other, work.base.text(other), checker):
                        return other
    return ""


def _line(file: ChangedFile, word: str) -> int:
    """The first added line that names the setting, or else the first added line."""
    old = set((file.old or "").split("\n"))
    added = [(n, line) for n, line in enumerate((file.new or "").split("\n"), 1) if line not in old]
    plain = word.replace("-", "")
    named = (n for n, line in added if plain in re.sub("[-_]", "", line.lower()))
    return next(named, added[0][0] if added else 1)
