"""Makes every line of a command block count.

`bash -e` goes on past a line such as `lint && check` or `! grep TODO` that fails.
"""

import os

from sistem_oss.akis.tree.names import encode
from sistem_oss.ortak.system import process

_PRELUDE = "_avlu_status() { return $1; }; "
_CHECK = "_avlu_status $?; "


def strict(bash: str, block: str) -> str:
    """`block`, with the status of each whole command checked before the next one starts."""
    *lines, last = block.split("\n")
    if not any("&&" in line or "!" in line for line in lines):
        return block
    script, command = _PRELUDE, ""
    for line in lines:
        command += line + "\n"
        if not line.endswith("\\") and _is_whole(bash, command):
            script, command = script + command + _CHECK, ""
    return script + command + last


def _is_whole(bash: str, command: str) -> bool:
    # An open here-document is only warned of.
    env = {**os.environ, "LC_ALL": "C", "BASH_ENV": ""}
    result = process.run([bash, "-n"], stdin=encode(command), env=env)
    return result.ok and not result.stderr
