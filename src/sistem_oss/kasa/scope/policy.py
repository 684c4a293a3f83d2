"""The reasons that a note's place gives: the chosen folders, the settings and ignore rules."""

import marshal
import unicodedata
from collections.abc import Callable

from sistem_oss.kasa import paths, states
from sistem_oss.kasa.kinds.registry import Kinds
from sistem_oss.kasa.scope import copies
from sistem_oss.kasa.scope.settings import FILE
from sistem_oss.ortak.formats.ignore_files import IgnoreFiles

_SENT_BY_DEFAULT = (".md", ".MD", ".Md")
_ADVICE = f"gonder in {FILE} chooses what may be sent"


class Policy:
    def __init__(self, stored: bytes) -> None:
        """`stored` is `Listing.policy`."""
        facts = marshal.loads(stored)
        self._searched: tuple[str, ...] = tuple(facts["searched"])
        self._usual: tuple[str, ...] = tuple(facts["usual"])
        self._unusual: tuple[str, ...] = tuple(facts["unusual"])
        self._mirrors: tuple[str, ...] = tuple(facts["mirrors"])
        self._sent = None if facts["sent"] is None else paths.matcher(facts["sent"])
        self.unopened_folders: list[str] = facts["unopened"]
        self._git_ignores = _git_rules(facts["gitignore"], facts["repository"])
        self.kinds = Kinds(facts["kinds"])

    def reasons(self, path: str) -> states.Reasons:
        reasons = self._of_place(path)
        if original := copies.original(path):
            reasons[states.LOCAL] = "it is a conflict copy; merge it into its note and delete it"
        # Rules name a note, and know nothing of its copies.
        if original := original or copies.duplicated(path):
            reasons = self._of_place(original) | reasons
        return reasons

    def _of_place(self, path: str) -> states.Reasons:
        reasons = self.kinds.reasons(path)
        if not path.startswith(self._searched):
            reasons[states.OUTSIDE] = (
                f"it lies outside {', '.join(self._searched)}; --klasor . searches the whole vault"
            )
        elif (path + "/").startswith(self._mirrors):
            # Its real place may be private, ignored or superseded.
            reasons[states.UNCHOSEN] = "it is a link to another place in the vault"
        elif cause := self._why_unchosen(path):
            reasons[states.UNCHOSEN] = f"{cause}; {_ADVICE}"
        if self._git_ignores(path):
            reasons[states.IGNORED] = "a .gitignore or .git/info/exclude names it"
        return reasons

    def is_usual(self, path: str) -> bool:
        """Whether it is a plain note in the folders that are sent when `gonder` is not set."""
        return (
            path.startswith(self._usual)
            and path.endswith(_SENT_BY_DEFAULT)
            and not (path + "/").startswith(self._unusual)
        )

    def _why_unchosen(self, path: str) -> str:
        if self._sent is not None:
            return "" if self._sent(path) else "the settings do not name it"
        if self.is_usual(path):
            return ""
        if not path.startswith(self._usual):
            return f"it lies outside {', '.join(self._usual)}"
        return "files of its type, or in its folder, are not sent by default"


def _git_rules(
    own: dict[str, str], repository: tuple[str, dict[str, str]] | None
) -> Callable[[str], bool]:
    """Tells whether git ignores a note. The arguments are as `ignore_rules` reads them."""
    if repository is None:
        return lambda _: True
    inside, rules = repository
    # Rules that name any note at all keep the vault out of a repository. They single nothing out.
    if _matcher(rules, inside)("\0.md"):
        inside, rules = "", {}
    joined = {inside + f: f"{rules.get(inside + f, '')}\n{text}" for f, text in own.items()}
    return _matcher(rules | joined, inside)


def _matcher(rules: dict[str, str], inside: str) -> Callable[[str], bool]:
    texts = {_as_git(folder): _as_git(text) for folder, text in rules.items()}
    git = IgnoreFiles(lambda folder: texts.get(folder, ""))
    return lambda path: bool(texts) and git.covers(_as_git(inside + path).encode("latin-1"))


def _as_git(text: str) -> str:
    """Lower case and composed, with one character for each byte.

    Macs and Windows ignore case, and Macs may store an accent apart from its letter.
    """
    text = unicodedata.normalize("NFC", text).lower()
    return text.encode("utf-8", "surrogateescape").decode("latin-1")
