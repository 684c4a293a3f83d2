"""What a language tells the readers of source text.

Most fields are regular expressions. Those under "Statements" and "Shortcuts" are matched against
code as `nodes.spell` writes it: no comments, double quotes, and a space only between two words.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

NEVER = r"(?!)"
DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\[\s\S])*+"?'
SINGLE_QUOTED = r"'(?:[^'\\\n]|\\[\s\S])*+'?"
TRIPLE_QUOTED = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:""")?'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
SLASH_COMMENT = r"//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
HASH_COMMENT = r"#[^\n]*+"
#: A block that does nothing, or only returns a fixed value.
GIVES_UP = (
    r"\{(?:continue|return ?(?:None|null|undefined|-?\d[\d.]*|\"\"|\[\]|\{\}|True|False)?)?\}"
)


class Checker(NamedTuple):
    """A linter, type checker or coverage gate, and the ways to silence it."""

    tools: tuple[str, ...]
    """The names under which a command runs it. Messages use the first."""
    files: str = NEVER
    """The names of the configuration files that it finds by itself."""
    variants: str = NEVER
    """The usual names of those that a command or another configuration points it to."""
    sections: tuple[tuple[str, str], ...] = ()
    """Where shared files configure it: the file's name, and the section's dotted name."""
    ignore_files: tuple[str, ...] = ()
    """Files that list the paths that it leaves out."""
    silences_line: str = NEVER
    """A comment or attribute. The group `codes` holds the rules that it names."""
    silences_file: str = NEVER
    silences_file_from_top: str = NEVER
    """Those of `silences_line` that cover the whole file when no code stands before them."""

    def is_among(self, tools: Collection[str]) -> bool:
        return any(tool in tools for tool in self.tools)


class Syntax(NamedTuple):
    suffixes: tuple[str, ...]

    # Tokens
    comment: str = SLASH_COMMENT
    string: str = f"{TRIPLE_QUOTED}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}"
    directive: str = NEVER
    """A comment that the compiler or the runner obeys, and that is therefore code."""
    layout: Literal["indent", "newline", "semicolon"] = "semicolon"
    """What ends a statement. With "indent", indentation also makes the blocks."""
    brace_below_head: bool = True
    """Whether a block may open on the line after its head. If not, it is a statement there."""
    is_python: bool = False
    """Whether `ast` can read it."""
    bare_keys: bool = False
    """Whether `{a: 1}` means `{"a": 1}`."""

    # Statements
    mark: str = "@"
    """The token that starts a decorator, annotation or attribute."""
    imports: str = r"(?:import|using|use|require|require_relative)\b(?!\(|\.| var )"
    definition: str = r"(?:\w+ )*?(?:def|fn|fun|func|function|class) (\w+)"
    """The first group that matches is the name."""
    public: str = NEVER
    """The start of a function, class or export that other files may use."""
    public_member: str = ""
    """The same within a class, if it is written otherwise there."""
    type_first: bool = False
    """Whether a variable is declared as `int total`, and not as `total int`."""
    redefines: bool = True
    """Whether a second definition of a name replaces the first. A compiler refuses it instead."""
    test: str = r'(?:def|function|func) test|(?:it|test|specify)\(?"|@(?:Test|test)\b'
    """Matched at the start of a statement and of each of its marks."""
    check: str = r"(?i:\b_?(?:assert|expect|verify|should|refute|must|check))|\bfail\b"
    check_count: str = NEVER
    """A statement that says how many checks the test makes. The first group is the number."""
    skip_mark: str = r"(?i:skip|ignore|disabled)"
    """A mark or an argument that skips a test, even if only sometimes, or expects it to fail."""
    skip: str = (
        r"^(?:skip|pending|omit)\b|^exit(?: 0)?$|\bAssert\.(?:Ignore|Pass|Inconclusive)\b|Skipped\("
    )
    """A statement that skips or ends the tests around it, or catches their failures."""
    always_skipped: str = r'^(?:skip|pending)(?:\(?"[^"]*"\)?)?$|^xit\b'
    """A test's head, one of its marks, or a statement directly in its body."""
    focus: str = r'^f(?:it|describe|context)\(?"'

    # Tests inside source files
    inline_test: str = NEVER
    """A statement, or one of its marks, that exists only for the tests.

    It must also be found in the raw text, once all spaces are taken out.
    """
    examples: Literal["", "prompts", "fences"] = ""
    """The form of tests in documentation: `>>>` in strings, or fenced code in doc comments."""

    # Shortcuts
    equals_everything: str = NEVER
    runner_probe: str = NEVER
    checkers: tuple[Checker, ...] = ()

    # Unfinished work
    stub: str = r"(?i:throw\b.*(?:not ?(?:yet )?implemented|unimplemented|\"todo)|TODO\()"
    """The only statement of a function that is not implemented."""
    hides_errors: str = rf"catch\((?:Exception|Throwable)\b[^()]*\){GIVES_UP}"
    """A handler of every error that does nothing with it, from its first word on."""
