"""Which file a test is in. JUnit reports say so in many ways, or not at all."""

import functools
import os
import posixpath
import re
from collections.abc import Callable, Iterable

from sistem_oss.akis.census.model import SCRIPT, TOP, Test
from sistem_oss.akis.languages.registry import BY_SUFFIX, holds_settings
from sistem_oss.akis.manifest.disk import Disk
from sistem_oss.akis.model.paths import encode
from sistem_oss.ortak.formats.outcomes import Case

_built_as = BY_SUFFIX["ts"].build_name
_DECLARES = re.compile(r"""\b(test|it|describe|suite)['"]?\)?\(""")


def placed(cases: Iterable[Case], root: str) -> list[Case]:
    """The cases with paths relative to `root`, and those that stand for a whole file marked."""
    prefix = os.path.join(root, "")

    def relative(text: str) -> str:
        return text.removeprefix(prefix).replace("\\", "/") if text.startswith(prefix) else text

    def titled(text: str) -> str:
        """A title may hold the folder's path, which differs in a copy."""
        return relative(text).replace(root, TOP)

    def is_file(case: Case, name: str) -> bool:
        # vitest names a file that did not load; node also one that ended before its first test.
        if not SCRIPT.fullmatch(name) or not os.path.isfile(prefix + name):
            return False
        text = text_on_disk(root, name)
        return case.group == case.name or ("node:test" in text and bool(_DECLARES.search(text)))

    return [
        case._replace(
            group=titled(case.group),
            name=titled(case.name),
            file=relative(case.file),
            skipped_by=relative(case.skipped_by),
            whole_file=case.whole_file or is_file(case, relative(case.name)),
        )
        for case in cases
    ]


def text_on_disk(root: str, path: str) -> str:
    return (Disk(root, "").content(encode(path)) or b"").decode(errors="replace")


class Files:
    """Finds the tests of a set of files."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], str]) -> None:
        self._paths = list(paths)
        self._read = functools.cache(read)
        self._by_output = {_built_as(path, is_output=False): path for path in self._paths}
        # The runner may have started in a subfolder, so any ending of a path may be its name.
        self._by_name: dict[str, str] = {}
        for path in sorted(self._paths, key=len, reverse=True):
            stem, suffix = posixpath.splitext(path)
            is_module = suffix[1:] in BY_SUFFIX and not BY_SUFFIX[suffix[1:]].groups_by_package
            for spelling in (path, stem) if is_module else (path,):
                parts = spelling.split("/")
                self._by_name |= {".".join(parts[n:]): path for n in range(len(parts))}

    def holding(self, test: Test) -> str | None:
        if file := test.file or (test.group if SCRIPT.fullmatch(test.group) else ""):
            own = self._by_name.get(re.sub(r"[/\\]", ".", file.removeprefix("./")))
            return own or self._by_output.get(_built_as(file, is_output=True) or "")
        parts = re.split(r"[./\\$]", test.group)
        for end in range(len(parts), 0, -1):
            if path := self._by_name.get(".".join(parts[:end])):
                return path
        return self._by_name.get(test.name.replace("/", ".")) or self._by_title(test)

    def _by_title(self, test: Test) -> str | None:
        """Go's, Rust's and node's reports hold only names that the source has."""
        marks = [f"{quote}{title_of(test)}{quote}" for quote in "'\"`"]
        marks += [f"{keyword} {title_of(test)}(" for keyword in ("func", "fn", "void", "Task")]
        others = [path for path in self._paths if test.name and _may_hold(path, test)]
        found = next((p for p in others if any(mark in self._read(p) for mark in marks)), None)
        if found or "::" not in test.name:
            return found
        # A macro makes the function, so only the bare name is there.
        word = rf"\b{re.escape(title_of(test))}\b"
        return next(
            (p for p in others if p.endswith(".rs") and re.search(word, self._read(p))), None
        )


def _may_hold(path: str, test: Test) -> bool:
    language = BY_SUFFIX.get(path.rpartition(".")[2])
    return not holds_settings(path) and (not language or language.may_hold(path, test.group))


def title_of(test: Test) -> str:
    return test.name.rpartition("::")[2].rpartition(" > ")[2].strip()
