import os
import subprocess
import sys

import pytest

from sistem_oss.ortak import files, terminal
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.formats import junit
from sistem_oss.ortak.system import temporary
from sistem_oss.ortak.text import fold, printable
from support import posix_only, write


def test_text_as_windows_saves_it(tmp_path):
    write(tmp_path, {"a": "\ufeffş\r\nb\r\n"})
    assert files.read_text(tmp_path / "a", 100) == "ş\nb\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{}\n\xfe", "a:2 is not UTF-8"),
        ("{}\n\n{", "a:3 is not valid JSON"),
        ("[]", "a:1 is not a JSON object"),
        ("[" * 500_000, "too deep"),
        (" " * (files.MB + 1), "limit of 1 MB"),
    ],
    ids=range(5),
)
def test_bad_input_is_named(tmp_path, content, cause):
    write(tmp_path, {"a": content})
    with pytest.raises(AvluError, match=cause):
        list(files.read_json_lines(tmp_path / "a", files.MB))


@posix_only
def test_an_endless_file_is_refused():
    with pytest.raises(AvluError, match="limit"):
        files.read_bytes("/dev/zero", files.MB)


@posix_only
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (write(tmp_path, {"real": "old"}) / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    files.write_atomic(tmp_path / "link", "new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == (
        "new",
        0o600,
    )
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


def test_a_line_is_appended_on_a_line_of_its_own(tmp_path):
    files.append_json_line(write(tmp_path, {"a": '{"n": 1}'}) / "a", {"n": 2})
    assert list(files.read_json_lines(tmp_path / "a", 99)) == [(1, {"n": 1}), (2, {"n": 2})]


def test_folding_and_printing():
    assert {fold(word) for word in ("IŞIK", "ışık", "İŞİK", "is\u0327ik")} == {"isik"}
    assert printable("ş\n\x1b\udcff") == "ş\\n\\x1b\\udcff"


def test_junit_outcomes(tmp_path):
    cases = "".join(
        f"<testcase name='t'>{x}</testcase>" for x in ("", "<skipped/>", "<failure/><error/>")
    )
    write(
        tmp_path,
        {"a": f"<testsuites><testsuite name='s'>{cases}</testsuite></testsuites>", "b": "<a"},
    )
    assert [case.outcome for case in junit.read_report(tmp_path / "a")] == [
        "passed",
        "skipped",
        "failed",
    ]
    with pytest.raises(AvluError):
        junit.read_report(tmp_path / "b")


@posix_only
def test_colour_and_progress_show_only_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "_REDRAW_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (False, True):
        for stream in ("stdout", "stderr"):
            monkeypatch.setattr(f"sys.{stream}.isatty", lambda answer=is_terminal: answer)
        with terminal.Progress("work", 2) as progress:
            progress.advance()
        assert ("1/2" in capsys.readouterr().err) == is_terminal
        assert (terminal.paint("a", "red") != "a") == is_terminal
    monkeypatch.setenv("NO_COLOR", "1")
    assert terminal.paint("a", "red") == "a"


@posix_only
def test_a_killed_writers_file_is_cleared_and_a_live_writers_is_not(tmp_path):
    writer = f"from sistem_oss.ortak import files; files.write_atomic({str(tmp_path / 'a')!r}, 'x')"
    killed = "import os; os.fsync = lambda _: os._exit(9); " + writer
    with temporary.name_in(str(tmp_path)) as live:
        open(live, "x").close()
        assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
        assert len(os.listdir(tmp_path)) == 2
    subprocess.run([sys.executable, "-c", writer], check=True)
    assert os.listdir(tmp_path) == ["a"]


def test_a_line_is_not_added_past_the_limit(tmp_path):
    files.append_json_line(tmp_path / "a", 1, limit=3)
    with pytest.raises(AvluError, match="has reached the limit"):
        files.append_json_line(tmp_path / "a", 2, limit=3)
    assert (tmp_path / "a").read_bytes() == b"1\n"
