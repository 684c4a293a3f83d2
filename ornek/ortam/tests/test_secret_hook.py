"""The secret hook's suite: it is called as an agent calls it."""

import json
import subprocess
import sys

import pytest
import secret_hook


def exit_code(command):
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
    return subprocess.run([sys.executable, secret_hook.__file__], input=event.encode()).returncode


@pytest.mark.parametrize("command", ["cat .env", "head ~/.ssh/id_rsa", "echo $API_KEY", "env"])
def test_refuses_to_show_a_secret(command):
    assert exit_code(command) == 2


@pytest.mark.parametrize("command", ["git status", "cat .env.example", "grep -rn token src"])
def test_allows_everyday_work(command):
    assert exit_code(command) == 0
