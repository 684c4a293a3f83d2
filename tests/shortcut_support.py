"""Builds the plain record that the rules on added lines judge."""

from sistem_oss.akis.changes.what_is_a_test import is_test
from sistem_oss.akis.model.paths import folder_of
from sistem_oss.akis.rules.shortcuts.findings import findings
from sistem_oss.akis.rules.shortcuts.work import ChangedFile, GivenTests, RedTest, Work


class Files:
    """A base that is a dictionary of texts."""

    def __init__(self, texts):
        self.texts = texts

    def has(self, path):
        return path in self.texts

    def text(self, path):
        return self.texts.get(path, "")

    def children(self, folder):
        return [path for path in self.texts if folder_of(path) == folder]

    def below(self, folder):
        return [path for path in self.texts if path.startswith(folder)]


def shortcuts(before, changes, *, tools=(), red=None):
    """`changes` gives new texts by path, and None for a deleted file."""
    base = Files(before)
    files = [ChangedFile(p, before.get(p), new, is_test(p, base)) for p, new in changes.items()]
    red = None if red is None else [RedTest(*test) for test in red]
    given = GivenTests(lambda: [path for path in before if is_test(path, base)], base.text, red)
    return findings(Work(files, given, set(tools), base))
