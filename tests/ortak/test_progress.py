import io
import time

from sistem_oss.ortak import progress


def test_a_long_step_counts_its_seconds_in_a_terminal_and_leaves_no_trace(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    deadline = time.monotonic() + 30
    with progress.step("coverage"):
        while not terminal.getvalue() and time.monotonic() < deadline:
            time.sleep(0.05)
    _, shown, *_, blank, end = terminal.getvalue().split("\r")
    assert (shown, blank.strip(), end) == ("coverage... 1 s", "", "")


def test_a_step_with_a_total_shows_its_count_while_it_waits(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    deadline = time.monotonic() + 30
    with progress.step("mutants", 3) as shown:
        assert list(shown.over("ab")) == ["a", "b"]
        while "2/3" not in terminal.getvalue() and time.monotonic() < deadline:
            time.sleep(0.05)
    assert "2/3" in terminal.getvalue()
