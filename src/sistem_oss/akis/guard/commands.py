"""Finds where a shell command plainly shows or sends a secret.

Masking covers what gets past this. So a command that only uses a secret, such as `source .env`
or `docker run --env-file .env`, is never refused.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from sistem_oss.akis.syntax.bash import parser
from sistem_oss.akis.syntax.bash.syntax import Command, Expansion, Script, Word
from sistem_oss.ortak import patterns


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENCODERS = _names("base32 base64 basenc xxd od hexdump rev tr fold gzip bzip2 xz uuencode")
# Their first operand is a pattern or a program.
_SEARCHERS = _names("grep egrep fgrep rg ag sed awk gawk jq yq")
_VIEWERS = _names(
    "cat tac nl head tail less more bat strings sort uniq cut paste diff column tee dd iconv "
    "type get-content gc"
)
_PRINTERS = _ENCODERS | _SEARCHERS | _VIEWERS
_SENDERS = _names("curl wget nc ncat netcat socat mail sendmail http")
_COPIERS = _names("cp scp rsync tar zip 7z")
_SHELLS = _names("sh bash zsh dash")
_INTERPRETERS = _names("python node ruby perl php deno bun")
_WRAPPERS = _names("sudo doas env command builtin exec nohup nice time timeout stdbuf busybox")
_GIT_PRINTERS = _names("show diff cat-file blame")
# With one of these a searcher prints none of the file.
_SILENT_GREP = patterns.lazy(r"-[a-zA-Z]*[qclL][a-zA-Z]*|--(?:quiet|count|files-with\S+)")
# These list the keys of a `.env`, and none of its values.
_LISTS_KEYS = patterns.lazy(
    r"cut (?:-d ?= -f ?1|-f ?1 -d ?=)(?: |\Z)|g?awk -F ?= \{ ?print \$1 ?\}"
    r"|sed (?:-[Er] )?s/=\.\*\$?/[^/&\\]*/g?(?: |\Z)"
    r"|e?grep -[EP]?o[EP]? \^\[(?:\^=|[\w-]+)\][*+]=?(?: |\Z)"
)
_GIT_SUMMARY = patterns.lazy(r"--(?:(?:num|short)?stat|name-only|name-status|quiet)")
# A searcher's flags that take a value. After `-e`, no operand is the pattern.
_TAKES_A_VALUE = patterns.lazy(r"-[ABCmet]|--(?:regexp|type|include|max-count)")
_NAMES_NO_INPUT = patterns.lazy(r"--(?:exclude\S*|glob|output|key|cert|cacert|netrc-file)|-[xgo]")
_READ_IN_CODE = patterns.lazy(r"""(?:open|read\w*|file_get_contents|Path)\(\s*["']([^"'\n]+)["']""")
_MOST_DEPTH = 8


class Reader:
    """`is_secret` is asked about absolute paths."""

    def __init__(self, folder: str, is_secret: Callable[[str], bool]) -> None:
        self._folder, self._is_secret = folder, is_secret

    def exposed(self, text: str, depth: int = 0) -> Iterator[str]:
        """The path of each secret file, and the `$NAME` of each variable, that `text` exposes."""
        if depth < _MOST_DEPTH:
            yield from self._script(parser.parse_loosely(text), depth, is_shown=True)

    def _script(self, script: Script, depth: int, *, is_shown: bool) -> Iterator[str]:
        for pipeline in (each for statement in script for each in statement.pipelines):
            reaches_out = is_shown
            is_encoded = False
            # From the end, since what a command prints matters only if the later ones pass it on.
            for command in reversed(pipeline.commands):
                program, arguments = _call(command)
                reaches_out = self._still_reaches_out(command, reaches_out)
                for inner in (*command.conditions, *command.bodies):
                    yield from self._script(inner, depth, is_shown=reaches_out)
                yield from self._command(command, depth, is_shown=reaches_out)
                if is_encoded and reaches_out and program in ("env", "printenv", "set", "export"):
                    yield "$" + (arguments[0] if arguments else "ENV")
                is_encoded = is_encoded or program in _ENCODERS | _SENDERS
                reaches_out = program in _SENDERS or (reaches_out and _prints(program, arguments))

    def _still_reaches_out(self, command: Command, reaches_out: bool) -> bool:
        """A copy under another name is read later. One into a secret file stays secret."""
        for operator, target in command.redirections:
            if operator in (">", ">>", ">|", "1>", "&>"):
                is_copy = _call(command)[0] in _PRINTERS and target.text != "/dev/null"
                return is_copy and not any(self._files([target.text]))
        return reaches_out

    def _command(self, command: Command, depth: int, *, is_shown: bool) -> Iterator[str]:
        program, arguments = _call(command)
        echoes = is_shown and program in ("echo", "printf")
        inputs = [word.text for operator, word in command.redirections if operator == "<"]
        for expansion in _expansions(command.words):
            for inner in expansion.scripts:
                yield from self._script(inner, depth, is_shown=echoes or program in _SENDERS)
            if echoes and expansion.source.strip("${}") == expansion.name:
                yield from _variables([expansion.name])
        if program == "cd" and arguments:
            self._folder = self._absolute(arguments[-1])
        elif program == "printenv" and is_shown:
            yield from _variables(arguments)
        elif program in _SHELLS and len(arguments) > 1 and re.fullmatch(r"-\w*c", arguments[0]):
            yield from self.exposed(arguments[1], depth + 1) if is_shown else ()
        elif program in _INTERPRETERS and is_shown and {"-c", "-e", "-p", "-r"} & {*arguments}:
            yield from self._files(_READ_IN_CODE.findall(" ".join(arguments)))
        elif program in _SENDERS:
            yield from self._files([*inputs, *(re.sub(".*[@=]", "", a) for a in _kept(arguments))])
        elif program in _COPIERS:
            # scp signs in with the file after `-i`.
            key = arguments[arguments.index("-i") + 1 :][:1] if "-i" in arguments else []
            operands = [each for each in _operands(_kept(arguments)) if [each] != key]
            yield from self._copied(program, operands)
        elif program == "git" and is_shown and _GIT_PRINTERS.intersection(arguments[:3]):
            if not any(map(_GIT_SUMMARY.fullmatch, arguments)):
                # `:!path` leaves a file out, and `HEAD:path` names one.
                named = [each for each in _operands(arguments) if not re.match(":[!^(]", each)]
                yield from self._files([re.sub(r"\A[^:]*:", "", each) for each in named])
        elif is_shown and (not program or _prints(program, arguments)):
            operands = _searched(arguments) if program in _SEARCHERS else _operands(arguments)
            operands = sorted({*operands} & {*_kept(arguments)})
            named = [] if program == "tee" else [each.removeprefix("if=") for each in operands]
            yield from self._files([*inputs, *named])

    def _copied(self, program: str, operands: list[str]) -> Iterator[str]:
        if program in ("tar", "zip", "7z"):
            yield from self._files(operands)
        elif len(operands) > 1:
            target = operands[-1]
            keeps_its_name = target.endswith("/") or os.path.isdir(self._absolute(target))
            if ":" in target[2:] or not (keeps_its_name or any(self._files([target]))):
                yield from self._files(operands[:-1])

    def _files(self, words: Sequence[str]) -> Iterator[str]:
        for word in words:
            paths = [self._absolute(word)]
            if re.search(r"[*?\[]", word):
                import glob

                paths = glob.glob(paths[0])
            yield from filter(self._is_secret, paths)

    def _absolute(self, word: str) -> str:
        word = re.sub(r"\A\$\{?PWD\b\}?", ".", re.sub(r"\A\$\{?HOME\b\}?", "~", word))
        return os.path.normpath(os.path.join(self._folder, os.path.expanduser(word)))


def _call(command: Command) -> tuple[str, list[str]]:
    """The program and its arguments, past `sudo` and the like."""
    words = [word.text for word in command.words] if command.kind == "simple" else [command.kind]
    start = 0
    while start < len(words) - 1 and (
        os.path.basename(words[start]) in _WRAPPERS
        or (start and re.match(r"-|\d+\w?\Z|\w+=", words[start]))
    ):
        start += 1
    program = os.path.basename(words[start]).lower() if words else ""
    return re.sub(r"(?<=python)[\d.]+|\.exe\Z", "", program), words[start + 1 :]


def _prints(program: str, arguments: list[str]) -> bool:
    if _LISTS_KEYS.match(" ".join([program, *arguments])):
        return False
    if program == "sed":
        return not any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in arguments)
    if program in ("grep", "egrep", "fgrep", "rg"):
        return not any(map(_SILENT_GREP.fullmatch, arguments))
    return program in _PRINTERS


def _searched(arguments: list[str]) -> list[str]:
    pairs = zip(["", *arguments], arguments, strict=False)
    operands = _operands([word for before, word in pairs if not _TAKES_A_VALUE.fullmatch(before)])
    return operands if {"-e", "--regexp"} & {*arguments} else operands[1:]


def _kept(arguments: list[str]) -> list[str]:
    """Without the files that a flag leaves out, writes to, or signs in with."""
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not any(map(_NAMES_NO_INPUT.fullmatch, (before, word.partition("=")[0])))
    ]


def _operands(arguments: list[str]) -> list[str]:
    return [word for word in arguments if not word.startswith("-")]


def _expansions(words: list[Word]) -> list[Expansion]:
    return [part for word in words for part in word.parts if isinstance(part, Expansion)]


def _variables(names: list[str]) -> Iterator[str]:
    for name in names:
        is_public = re.search(r"(?:\A|(?:PUB(?:LIC)?|CACHE|SORT|PRIMARY)_?)KEY\Z", name)
        if name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")) and not is_public:
            yield f"${name}"
