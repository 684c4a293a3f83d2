"""The parts together: hook, verdict, ledger and score."""

import json

from gate_support import FIXED, GUTTED, PYTEST, TEST, TEST_PATH
from support import make_repo, spawn


def test_a_writer_is_stopped_fixes_the_source_passes_and_is_scored(ac_lane):
    lane = ac_lane.open(done=PYTEST)

    def hook(**event):
        data = json.dumps({"cwd": str(lane.wt), **event})
        return spawn("sistem_oss.akis.kapi", "kanca", lane.job, lane.wt, stdin=data)

    refusals = []
    for path, content in ((TEST_PATH, GUTTED), ("app.py", FIXED)):
        given = {"file_path": str(lane.wt / path), "content": content}
        answer = hook(hook_event_name="PreToolUse", tool_name="Write", tool_input=given)
        if answer.code == 2:
            refusals.append(answer.err)
        else:
            lane.write({path: content})
    assert len(refusals) == 1 and "fix the code" in refusals[0]
    assert (lane.wt / TEST_PATH).read_text() == TEST
    assert hook(hook_event_name="Stop", stop_hook_active=False) == (0, "", "")

    home = make_repo(lane.folder / "home", {"avlu.toml": '[orkestrasyon]\ndefter = "defter.jsonl"'})
    assert lane.run("hukum", "--defter", home / "defter.jsonl").code == 0
    result = spawn("sistem_oss.puan", "--json", cwd=home, env={"GITLEAKS": "yerlesik"}).json
    (row,) = [row for row in result["olcutler"] if row["id"] == "akis_hata"]
    assert (row["deger"], row["puan"]) == (0, row["agirlik"])
