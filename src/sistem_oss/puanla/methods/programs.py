"""Methods that start a program for each question: any command, the reranker, and beyin."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sistem_oss.kasa import beyin
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.system import process, programs
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results.outcome import Answer

_OUTPUT_LIMIT = 64 * files.MB
_PLACEHOLDER = re.compile(r"\{(soru|k|proje|vault)\}")


def split_command(command: str) -> list[str]:
    """The words of `--komut`, quoted as in a POSIX shell."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    # On Windows a backslash belongs to a path.
    lexer.escape = "" if os.name == "nt" else lexer.escape
    try:
        return list(lexer)
    except ValueError as fault:
        raise AvluError(f"--komut cannot be split into words: {fault}") from None


def command_argv(
    template: Sequence[str], vault: Vault, depth: int
) -> Callable[[Question], list[str]]:
    if not any("{soru}" in word for word in template[1:]):
        raise AvluError("the komut method needs a command with {soru} among its arguments")
    if sys.platform == "win32":
        _refuse_batch_file(template[0].replace("{vault}", vault.root))

    def argv(question: Question) -> list[str]:
        values = {
            "soru": question.text,
            "k": str(depth),
            "proje": question.project or "",
            "vault": vault.root,
        }
        # One pass, so that a `{vault}` inside a question stays text.
        return [_PLACEHOLDER.sub(lambda name: values[name[1]], word) for word in template]

    return argv


def _refuse_batch_file(program: str) -> None:
    """Windows hands such a file's arguments to cmd.exe, where no quoting keeps all text inert."""
    found = programs.find(program) or program
    if found.rstrip(". ").lower().endswith((".bat", ".cmd")):
        raise AvluError(
            f"{found} is a batch file, so cmd.exe could run part of a question; "
            "name the program that it starts, as in: node search.js {soru}"
        )


def rerank_argv(vault: Vault, depth: int) -> Callable[[Question], list[str]]:
    script = os.path.join(vault.root, "araclar", "beyin-hibrit", "ara.py")
    if not os.path.isfile(script):
        raise AvluError(f"--yontem rerank needs the script {script}")

    def argv(question: Question) -> list[str]:
        options = ["--vault", vault.root, "--k", str(depth), "--json"]
        options += ["--project", question.project] if question.project else []
        if question.text.startswith("-"):
            return [sys.executable, script, *options, "--", question.text]
        return [sys.executable, script, question.text, *options]

    return argv


def ask(argv: list[str], vault: Vault, cwd: str | None, timeout: float) -> Answer:
    """Raises `AvluError` only if the program cannot be started."""
    # Python on Windows would otherwise print in the local code page.
    env = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    result = process.run(argv, cwd=cwd, env=env, timeout=timeout, limit=_OUTPUT_LIMIT)
    if result.timed_out:
        return Answer(error=f"no answer in {timeout:g} seconds")
    if result.truncated:
        return Answer(error=f"the command printed more than {_OUTPUT_LIMIT // files.MB} MB")
    if not result.ok:
        return Answer(error=f"exit code {result.code}: {result.complaint()}".rstrip(": "))
    try:
        reply = json.loads(result.stdout)
        return _answer(beyin.sources(reply, "the command"), reply, vault)
    except (ValueError, RecursionError):
        return Answer(error="the command did not print one JSON document in UTF-8")
    except AvluError as error:
        return Answer(error=str(error))


def ask_beyin(vault: Vault, asked: Sequence[Question], depth: int, jev: bool) -> Iterator[Answer]:
    stale = 0
    for question in asked:
        try:
            context = beyin.context(vault, question.text, question.project, depth, jev=jev)
        except AvluError as error:
            yield Answer(error=str(error))
            continue
        if context.stale and not stale:
            stale = context.stale
            cli.warn(f"beyin leaves out {stale} note(s) edited since its last sync; pass --sync")
        yield _answer(context.sources, context.reply, vault)


def _answer(sources: list[str], reply: dict[str, Any], vault: Vault) -> Answer:
    if reply.get("degraded"):
        return Answer(error="the answer is degraded: part of the method did not run")
    candidates = reply.get("adaylar")
    if candidates is not None:
        if not isinstance(candidates, list) or not all(isinstance(c, str) for c in candidates):
            return Answer(error='"adaylar" is not a list of paths')
        candidates = [_relative(path, vault) for path in candidates]
    return Answer([_relative(path, vault) for path in sources], candidates)


def _relative(path: str, vault: Vault) -> str:
    """A tool that is handed `{vault}` often prints paths that begin with it."""
    if os.path.isabs(path):
        for root in (vault.root, os.path.realpath(vault.root)):
            prefix = os.path.join(root, "")
            if os.path.normcase(path).startswith(os.path.normcase(prefix)):
                return path[len(prefix) :].replace(os.sep, "/")
    return path
