"""Times the guard's hook against cc-safety-net's, and its masking at two sizes.

usage: python tests/kiyas/guard.py CC_SAFETY_NET [REPOSITORY...]

Each REPOSITORY lends the commands in its Markdown, npm scripts and shell scripts, as a second set
of harmless commands. The ones that the guard refuses are listed.
"""

import json
import re
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from sistem_oss.akis.guard import refusals
from sistem_oss.akis.masking.secret_files import SecretFiles
from timing import Command, Row, installed, measure, print_table


def event(folder, name, **fields):
    known = {"session_id": "1", "prompt_id": "1", "cwd": str(folder), "tool_name": "Bash"}
    return json.dumps({"hook_event_name": name, **known, **fields}).encode()


def speed(peer, folder):
    subprocess.run(["git", "clone", "-q", Path(__file__).parents[2], folder], check=True)
    values = [secrets.token_urlsafe(18) for _ in range(20)]
    (folder / ".env").write_text("".join(f"KEY_{n}={value}\n" for n, value in enumerate(values)))
    ours, home = [installed("sistem-kapi"), "sir", "--ajan", "claude"], {"HOME": str(folder.parent)}
    source = "".join(path.read_text("utf-8") for path in folder.glob("src/**/*.py"))

    def hook(argv, name, **fields):
        return Command(argv, folder, home, event(folder, name, **fields), codes=(0, 2))

    def output(size):
        text = (f"{source[:50_000]} {values[0]}\n" * (size // 50_000 + 1))[-size:]
        return hook(ours, "PostToolUse", tool_response={"stdout": text, "stderr": ""})

    for work, command in (
        ("A harmless command", "git status && npm test"),
        ("A refusal", "cat .env"),
    ):
        calls = {
            name: hook(argv, "PreToolUse", tool_input={"command": command})
            for name, argv in (("ours", ours), ("peer", [peer, "hook", "--claude-code"]))
        }
        times = measure({**calls, "after": output(2000)})
        yield Row(work, "cc-safety-net", times["ours"], times["peer"], 0.5)
    yield Row("Masking 2 KB of output", "its refusal", times["after"], times["peer"], 0.5)
    times = measure({size: output(size * 10**6) for size in (1, 10)}, rounds=3)
    yield Row("Masking 10 MB", "avlu, 1 MB", times[10], times[1], 10)


def commands_of(repository):
    listed = subprocess.run(["git", "-C", repository, "ls-files", "-z"], capture_output=True)
    for path in (Path(repository, name) for name in listed.stdout.decode().split("\0")):
        if not path.is_file() or (
            path.suffix not in (".md", ".sh") and path.name != "package.json"
        ):
            continue
        text = path.read_text("utf-8", "replace")
        if path.name == "package.json":
            yield from json.loads(text or "{}").get("scripts", {}).values()
            continue
        blocks = re.findall(r"(?s)```(?:sh|bash|shell|console)\n(.*?)```", text)
        for block in [text] if path.suffix == ".sh" else blocks:
            lines = (
                line.strip().removeprefix("$ ") for line in block.replace("\\\n", "").split("\n")
            )
            yield from (line for line in lines if line and not line.startswith("#"))


def harmless(repositories):
    commands = {command: folder for folder in repositories for command in commands_of(folder)}
    refused = 0
    for command, folder in commands.items():
        call = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
        if refusals.of_call(
            {**call, "tool_input": {"command": command}}, folder, SecretFiles([folder])
        ):
            refused += 1
            print(f"refused: {command[:150]}")
    print(f"{refused} of {len(commands)} commands from {len(repositories)} repositories refused")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(speed(sys.argv[1], Path(scratch, "project")))
    harmless(sys.argv[2:])
