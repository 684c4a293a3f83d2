"""A copy with enough files to be made on several cores."""

import pytest

from gate_support import FIXED, PYTHON, TEST, TEST_PATH
from support import posix_only, spawn

DATA = {f"data/{n % 150}/{n}.txt": str(n) for n in range(600)}
READS_ALL = f"""
def test_data():
    assert all(open(f"data/{{n % 150}}/{{n}}.txt").read() == str(n) for n in range({len(DATA)}))
"""


def opened(lane, files):
    lane.create({**DATA, TEST_PATH: TEST + READS_ALL, **files})
    done = f"--bitti={PYTHON} -m pytest -q"
    assert lane.run("ac", "--sahiplik=**", "--kip=ekle", done).code == 0
    lane.write({"app.py": FIXED, "tests/test_new.py": "def test_new():\n    import app\n"})
    return lane


@pytest.mark.slow
def test_every_file_is_in_the_copy(ac_lane):
    outcome = opened(ac_lane, {}).run("hukum")
    assert outcome.code == 0 and "The old tests on the new code: 2 passed" in outcome.out


@posix_only
@pytest.mark.slow
def test_a_file_that_cannot_be_written_gives_no_verdict(ac_lane):
    import resource

    lane = opened(ac_lane, {f"data/{n}/large.bin": "x" * 600_000 for n in (0, 75, 149)})
    outcome = spawn(
        "sistem_oss.akis.kapi",
        *("hukum", lane.job, lane.wt),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert outcome.code == 2
    assert "cannot write a copy of the lane" in outcome.err and "too large" in outcome.err
