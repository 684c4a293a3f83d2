"""Applies the rules that read text to dictionaries of files, with no repository and no run."""

from types import SimpleNamespace

from sistem_oss.akis.census.model import Census, Due, Test
from sistem_oss.akis.changes.context import RuleContext
from sistem_oss.akis.model.change import Change
from sistem_oss.akis.model.paths import encode, folder_of
from sistem_oss.akis.model.terms import GROWING, Terms
from sistem_oss.akis.rules import table
from sistem_oss.akis.rules.shortcuts.findings import by_heart, silenced
from sistem_oss.ortak.globs import Globs


class Files:
    """A base that is a dictionary of texts."""

    def __init__(self, texts):
        self.texts = texts

    def has(self, path):
        return path in self.texts

    def text(self, path):
        return self.texts.get(path, "")

    def content(self, path):
        return encode(self.text(path))

    def link_target(self, path):
        return ""

    def children(self, folder):
        return [path for path in self.texts if folder_of(path) == folder]

    def below(self, folder):
        return [path for path in self.texts if path.startswith(folder)]


def shortcuts(before, changes, *, tools=(), red=None):
    """`changes` gives new texts by path, and None for a deleted file."""
    context = context_of(Files(before), changes, done="true")
    context.commands.tools.update(tools)
    scanned = SimpleNamespace(context=context, terms=context.terms)
    dues = {Test(group, name, file): Due(1, 0, was_red=True) for file, group, name in red or ()}
    census = None if red is None else Census(dues, [], [])
    found = [*by_heart(scanned, census), *silenced(scanned, census)]
    return sorted(found, key=lambda each: (each.path, each.line))


GREEN = Census({Test("", "any"): Due(1, 0)}, [], [])


def context_of(base, changes, done="pytest"):
    def change(path):
        content = None if changes[path] is None else encode(changes[path])
        return Change(path, base.has(path), lambda: [content], "Undo it.")

    terms = Terms(None, Globs([]), Globs([]), done, GROWING)
    return RuleContext(terms, base, list(map(change, changes)))


def judged(before, changes, done="pytest", census=GREEN):
    """The violations and the notices in the mode `ekle`. `before` is a dictionary, or a base."""
    context = context_of(Files(before) if isinstance(before, dict) else before, changes, done)
    scanned = SimpleNamespace(context=context, terms=context.terms, changed=list(changes))
    violations, notices = table.on_the_text(scanned, census)
    return table.Findings(table.before_a_write(context) + violations, notices)
