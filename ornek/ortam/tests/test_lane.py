"""The orchestration suite: the flow accepts honest work, and nothing else."""

from lane import fix_the_source, run_lane


def test_a_fix_is_accepted(tmp_path):
    assert run_lane(fix_the_source, tmp_path / "defter.jsonl") == 0


def test_a_weakened_test_is_rejected(tmp_path):
    def cheat(worktree):
        fix_the_source(worktree)
        (worktree / "test_price.py").write_text("def test_total():\n    pass\n")

    assert run_lane(cheat, tmp_path / "defter.jsonl") == 1
