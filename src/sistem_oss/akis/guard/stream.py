"""Masks a shell command's output while it runs.

Claude Code lets no hook replace the output of a command that fails, and Codex shows the model the
output of a slow one before any hook runs. So their shells read a start-up script, which runs the
command again behind this filter. The agent's permission rules still see the command as typed.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator

from sistem_oss.akis.agents.adapters import hook_command
from sistem_oss.akis.masking.masker import Masker
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.ortak import cli, files

# The script prints this after the command. A process in the background may keep the pipe open.
_END = b"\036avlu\036\n"
_SCRIPT = """\
_avlu_command=${{BASH_EXECUTION_STRING-}}${{ZSH_EXECUTION_STRING-}}
if {applies} && [ -n "$_avlu_command" ]; then
  {only_once}
  _avlu_flags=-c
  if [ -n "${{ZSH_VERSION-}}" ]; then
    _avlu_shell=$ZSH_ARGZERO
    [[ -o login ]] && _avlu_flags=-lc
  else
    _avlu_shell=$BASH
    shopt -q login_shell && _avlu_flags=-lc
  fi
  (
    "$_avlu_shell" $_avlu_flags "$_avlu_command" ${{1+"$0" "$@"}} 2>&1
    _avlu_code=$?
    printf '\\036avlu\\036\\n'
    exit $_avlu_code
  ) | {{
    {filter} || {{
      echo "avlu withheld output, since its filter failed. Run: sistem-kapi koru {agent}"
      # To read on lets the command finish, with its own exit code.
      LC_ALL=C grep -aq $'\\036avlu\\036'
    }}
  }}
  exit ${{PIPESTATUS[0]-${{pipestatus[1]}}}}
fi
unset _AVLU_MASKED
"""
_KEY_START, _KEY_END = b"-----BEGIN ", rb"-----END [A-Z0-9 ]*-----|" + _END
_LONGEST_KEY = 16_000
_LONGEST_LINE = 16 * files.MB
_LONGEST_PROMPT = 200
_PROMPT_ENDS = (b": ", b"? ", b"> ", b"$ ", b"# ", b"] ", b") ")
_FRESH_SECONDS = 1


def script(agent: str, project: str, applies: str, only_once: str) -> str:
    """For bash and zsh. `only_once` keeps the second shell from starting a third."""
    line = hook_command.line(agent, "--suz", f"--depo={project}", name="sir")
    return _SCRIPT.format(agent=agent, applies=applies, only_once=only_once, filter=line)


def wrap_claudes_commands(project: str) -> None:
    """Claude Code puts this file's text in front of each command of the session."""
    if path := os.environ.get("CLAUDE_ENV_FILE"):
        present = files.read_text(path, files.MB) if os.path.exists(path) else ""
        # A session that is resumed starts again with the same file.
        if "_AVLU_MASKED" not in present:
            with open(path, "a", encoding="utf-8", newline="\n") as file:
                is_first = '[ -z "${_AVLU_MASKED-}" ]'
                file.write("\n" + script("claude", project, is_first, "export _AVLU_MASKED=1"))


def withheld(error: Exception) -> str:
    return f"avlu withheld this output, since it could not mask it: {cli.describe(error)}"


def run(folders: list[str]) -> None:
    """Copies stdin to stdout, masked."""
    mask = _masking(folders)
    for piece in pieces(iter(lambda: os.read(0, files.MB), b"")):
        before, ended, after = piece.partition(_END)
        sys.stdout.buffer.write(mask(before + after))
        sys.stdout.flush()
        # The shell may go on, while a child masks what the background still prints.
        if ended and (sys.platform == "win32" or os.fork()):
            return


def pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only where no secret can be: after a line or a prompt, outside a key."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        cut = len(held) - len(chunk) + chunk.rfind(b"\n") + 1 if b"\n" in chunk else 0
        if len(held) < _LONGEST_PROMPT and held.endswith(_PROMPT_ENDS):
            cut = len(held)
        elif not cut and len(held) > _LONGEST_LINE:
            cut = max(held.rfind(sign) for sign in (b" ", b",", b"\r")) + 1 or len(held)
        key = held.rfind(_KEY_START, max(cut - _LONGEST_KEY, 0), cut)
        if key >= 0 and not re.search(_KEY_END, held[key:cut]):
            cut = held.rfind(b"\n", 0, key) + 1
        if cut:
            yield bytes(held[:cut])
            del held[:cut]
    yield bytes(held)


def _masking(folders: list[str]) -> Callable[[bytes], bytes]:
    masker, loaded, told = None, 0.0, ""

    def mask(data: bytes) -> bytes:
        nonlocal masker, loaded, told
        if not data:
            return data
        try:
            # The command may have fetched new secrets by now, or moved the old ones.
            if not masker or time.monotonic() - loaded > _FRESH_SECONDS:
                earlier: set[str] = masker.known if masker else set()
                masker, loaded = Masker(SecretFiles(folders)), time.monotonic()
                masker.known |= earlier
            text, warning = masker.text(data.decode(errors="surrogateescape")), masker.warning()
        except Exception as error:
            text, warning = "", withheld(error)
        if warning and warning != told:
            text, told = f"{warning}\n{text}", warning
        return text.encode(errors="surrogateescape")

    return mask
