"""Which syntax a file has."""

import importlib
from collections.abc import Iterator

from sistem_oss.akis.languages.registry import LANGUAGES
from sistem_oss.akis.syntax.source.syntax import DOUBLE_QUOTED, NEVER, Syntax

#: A longer text is not parsed. Tests are then compared line by line, and other rules pass it over.
MAX_CHARACTERS = 2_000_000

_WITH_BRACES = Syntax(
    ("cs", "c", "h", "cc", "cpp", "hpp", "php", "dart"),
    comment=Syntax(()).comment + r"|#[ \t]*include[^\n]*+",
    mark="[",
    type_first=True,
    redefines=False,
    test=r"\[(?:Fact|Theory|Test)|TEST\w*\(|(?:public )?function test|test\(",
)
_SCRIPTS = Syntax(
    ("rb", "sh", "bash", "bats", "ex", "exs"),
    comment=r"(?<![$\w{])#[^\n]*+",
    layout="indent",
    mark="",
)
_JSON = Syntax(("json", "jsonc", "json5"), string=DOUBLE_QUOTED, imports=NEVER, mark="")


def _of_languages() -> Iterator[Syntax]:
    """A language that is a folder has a `source.py`. Hooks that parse nothing never load it."""
    for language in LANGUAGES:
        package = type(language).__module__
        if hasattr(importlib.import_module(package), "__path__"):
            yield from importlib.import_module(f"{package}.source").SYNTAXES


SYNTAXES = (_WITH_BRACES, _SCRIPTS, _JSON, *_of_languages())
_BY_SUFFIX = {suffix: syntax for syntax in SYNTAXES for suffix in syntax.suffixes}


def syntax_of(path: str, *texts: str) -> Syntax | None:
    """None for data, for an unknown language, and if one of `texts` is too long to parse."""
    if any(len(text) > MAX_CHARACTERS for text in texts):
        return None
    return _BY_SUFFIX.get(path.rpartition(".")[2].lower())
