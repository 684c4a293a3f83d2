"""The search methods behind one call, and which questions each may be given."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sistem_oss.anlam import masking
from sistem_oss.kasa import beyin
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla.methods import programs
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results.outcome import Answer

NAMES = ("beyin", "anlam", "karma", "rerank", "sozcuk", "komut")
TIMEOUT_SECONDS = beyin.TIMEOUT_SECONDS

Ask = Callable[[Sequence[Question]], Iterator[Answer]]
"""Yields one answer a question, in order."""


class Method(NamedTuple):
    name: str
    command: Sequence[str] = ()
    """For `komut`: the argv, with its placeholders."""
    cwd: str | None = None
    timeout: float = TIMEOUT_SECONDS
    sync: bool = False
    jev: bool = False
    fusion: str | None = None

    @property
    def may_send(self) -> bool:
        """Whether a question could leave this machine."""
        return self.jev or self.name not in ("sozcuk", "beyin")


def default_name(vault: Vault) -> str:
    return "beyin" if beyin.script(vault) else "sozcuk"


def allowed(method: Method, vault: Vault, asked: Sequence[Question]) -> list[Question]:
    """The questions that hold no words of a note which the method may not see."""
    if not method.may_send:
        return list(asked)
    public = [question for question in asked if not question.local]
    if not any(question.made_from for question in public):
        return public
    from sistem_oss.kasa import contents

    # A note may have been made private, or moved to the archive, since its question was made.
    notes = contents.load(vault)
    return [q for q in public if all(n and n.sendable for n in map(notes.find, q.made_from))]


@contextlib.contextmanager
def opened(method: Method, vault: Vault, depth: int) -> Iterator[Ask]:
    if method.sync:
        beyin.sync(vault)
    with contextlib.ExitStack() as stack:
        if method.name == "beyin":
            ask = _beyin(method, vault, depth)
        elif method.name in ("komut", "rerank"):
            ask = _program(method, vault, depth)
        else:
            from sistem_oss.puanla.methods import built_in

            ask = stack.enter_context(built_in.opened(vault, method.name, depth, method.fusion))
        yield lambda asked: _keeping_secrets(ask, asked, method.may_send)


def _beyin(method: Method, vault: Vault, depth: int) -> Ask:
    if not beyin.script(vault):
        raise AvluError(f"{vault.root} has no beyin.py; try --yontem sozcuk")
    return lambda asked: programs.ask_beyin(vault, asked, depth, method.jev)


def _program(method: Method, vault: Vault, depth: int) -> Ask:
    if method.name == "rerank":
        argv = programs.rerank_argv(vault, depth)
    else:
        argv = programs.command_argv(method.command, vault, depth)
    return lambda asked: (programs.ask(argv(q), vault, method.cwd, method.timeout) for q in asked)


def _keeping_secrets(ask: Ask, asked: Sequence[Question], may_send: bool) -> Iterator[Answer]:
    """No secret goes out in a question, and none comes back in an error."""
    typed = {q.id: f"{q.text} {q.project}" for q in asked} if may_send else {}
    held = {name for name, text in typed.items() if masking.mask(text) != text}
    answers = ask([question for question in asked if question.id not in held])
    for question in asked:
        if question.id in held:
            yield Answer(error="the question holds what looks like a secret, so it was not sent")
        elif (answer := next(answers)).error:
            yield Answer(error=masking.mask(answer.error))
        else:
            yield answer
