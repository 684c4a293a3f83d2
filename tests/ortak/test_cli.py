"""What holds for all eight commands, whatever state their streams and locale are in."""

import os
import signal
import subprocess
import sys
import tomllib

import pytest

from support import ROOT, posix_only, spawn, write

pytestmark = posix_only

SCRIPTS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["scripts"]
MODULES = [target.partition(":")[0].removesuffix(".cli") for target in SCRIPTS.values()]
FULL = "/dev/full" if os.path.exists("/dev/full") else "&-"
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def in_shell(redirection, *args, stdin=b""):
    argv = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, *map(str, args)]
    done = subprocess.run(argv, input=stdin, capture_output=True)
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr
    return done.returncode


@pytest.mark.parametrize("module", MODULES)
def test_closed_and_full_streams(module):
    assert in_shell("<&- >&- 2>&-", "-m", module, "--version") == 0
    assert in_shell(f">&- 2>{FULL}", "-m", module, "--no-such-flag") == 2


@pytest.mark.skipif(FULL == "&-", reason="needs /dev/full")
@pytest.mark.parametrize(("code", "expected"), [(0, 2), (1, 1), (2, 2)])
def test_lost_output_is_no_success_and_hides_no_refusal(code, expected):
    program = "from sistem_oss.ortak import cli\n"
    program += f"raise SystemExit(cli.run('x', lambda _: print('x' * 10**5) or {code}))"
    assert in_shell(">/dev/full", "-c", program) == expected


def test_a_hook_blocks_although_it_cannot_say_why(hand_lane):
    lane = hand_lane.open()
    event = '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": '
    event += f'{{"file_path": "{lane.wt}/conftest.py", "content": ""}}}}'
    hook = ("-m", "sistem_oss.akis.kapi", "kanca", lane.job, lane.wt)
    for redirection in ("2>&-", f"2>{FULL}"):
        assert in_shell(redirection, *hook, stdin=event.encode()) == 2


@pytest.mark.parametrize("module", MODULES)
def test_ctrl_c_during_imports_is_quiet(module, tmp_path):
    write(tmp_path, {"argparse.py": "import os, signal; os.kill(os.getpid(), signal.SIGINT)"})
    done = spawn(
        module,
        "--version",
        env={"PYTHONPATH": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done == (-signal.SIGINT, "", "")


def test_a_program_that_imports_avlu_keeps_its_signals(tmp_path):
    program = "import signal; before = signal.getsignal(2); import sistem_oss\n"
    write(tmp_path, {"mine/__init__.py": program + "print(signal.getsignal(2) is before)"})
    write(tmp_path, {"mine/__main__.py": ""})
    assert spawn("mine", "sistem_oss.puan", cwd=tmp_path).out == "True\n"


def test_turkish_paths_in_the_c_locale(tmp_path):
    done = spawn("sistem_oss.akis.kapi", "sozlesme-dogrula", tmp_path / "ışık.md", env=C_LOCALE)
    assert done.code == 2 and "ışık.md" in done.err
