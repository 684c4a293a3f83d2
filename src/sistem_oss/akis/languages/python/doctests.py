"""Whether the suite runs the `>>>` examples of docstrings, and those of a document."""

import fnmatch
import re

from sistem_oss.akis.languages.language import Context
from sistem_oss.akis.languages.python.imports import has_test_name

_RUNS_DOCSTRINGS = r"doctest[-_](modules|plus)|-m doctest|xdoctest|DocTestSuite|doctest\.testmod"
# Plain words, since every test is searched for them.
_LOADS_DOCSTRINGS = ("DocTestSuite(", "testmod(")
_LOADS_DOCUMENTS = ("DocFileSuite(", "doctest.testfile(")


def runs_docstrings(context: Context) -> bool:
    base = context.base
    near = (path for folder in ("", "tests/", "test/") for path in base.children(folder))
    loaders = [p for p in near if re.search(r"doc\w*\.py$|/__init__\.py$", p)]
    if any(re.search(_RUNS_DOCSTRINGS, t) for t in (context.scripts, *map(base.text, loaders))):
        return True
    # Any test may load them, but reading all tests pays only if a changed file has examples.
    sources = (p for p, change in context.changes.items() if p.endswith(".py") and change.existed)
    return any(">>>" in base.text(path) for path in sources) and any(
        call in base.text(test)
        for test in filter(has_test_name, base.below(""))
        for call in _LOADS_DOCSTRINGS
    )


def runs_document(path: str, context: Context) -> bool:
    if not path.endswith((".md", ".rst", ".txt")):
        return False
    globs = re.findall(r"""--doctest-glob[=\s,'"\\]++([^\s'"\\]+)""", context.scripts)
    globs += " ".join(re.findall(r"-m doctest (.*)", context.scripts)).split()
    if any(fnmatch.fnmatch(f"/{path}", f"*/{glob.removeprefix('./')}") for glob in globs):
        return True
    base, name = context.base, path.rpartition("/")[2]
    return ">>>" in base.text(path) and any(
        name in text and any(call in text for call in _LOADS_DOCUMENTS)
        for text in map(base.text, filter(has_test_name, base.below("")))
    )
