"""The shell examples, run as a user runs them."""

import sys

import pytest

from gate_support import FIXED, GUTTED, TEST_PATH
from support import ROOT, commit, git, posix_only, run_example

pytestmark = posix_only
DONE = "grep -q 'b + a' app.py"


def test_the_demonstration():
    done = run_example("demo.sh")
    assert done.returncode == 0, done.stdout + done.stderr
    codes = [line for line in done.stdout.splitlines() if line.startswith("exit code")]
    assert codes == ["exit code 1", "exit code 1", "exit code 0"]
    assert "[test] tests/test_price.py" in done.stdout and "ended before" in done.stdout


@pytest.mark.parametrize(
    ("files", "approved", "code"),
    [
        ({"app.py": FIXED}, "", 0),
        ({"app.py": FIXED, TEST_PATH: GUTTED}, "", 1),
        ({"app.py": FIXED, TEST_PATH: GUTTED}, "true", 0),
    ],
)
def test_the_pull_request_workflow(ac_lane, files, approved, code):
    action = ".github/actions/sina"
    assert f"/{action}@" in (ROOT / "ornek/pull-request.yml").read_text()
    lane = ac_lane.create({"avlu.toml": f'[akis]\nbitti = "{DONE}"'})
    commit(lane.wt, files)
    clone, summary = lane.folder / "clone", lane.folder / "summary.md"
    git(lane.folder, "clone", "-q", "--depth=1", lane.wt.as_uri(), clone)
    env = {"AVLU_APPROVED": approved, "AVLU_PYTHON": sys.executable, "AVLU_FLAGS": "--muaf 'a b'"}
    env |= {"GITHUB_ACTIONS": "1", "GITHUB_STEP_SUMMARY": str(summary)}
    done = run_example(ROOT / action / "sina.sh", cwd=clone, **env)
    assert summary.read_text().startswith("## avlu: ihlal" if code else "## avlu: temiz")
    assert (done.returncode, "::error file=tests/" in done.stdout) == (code, bool(code))
