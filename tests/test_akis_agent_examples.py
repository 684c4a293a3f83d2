"""The orchestrator example and the documented hook settings, run as a user runs them."""

import json
import re

import pytest

from gate_support import FIXED, GUTTED, TEST_PATH, contract
from sistem_oss.akis.lane import ledger
from support import ROOT, posix_only, run_example, write

pytestmark = posix_only
DONE = "grep -q 'b + a' app.py"
REPORT = "printf 'Durum: BITTI\\n## Maddeler\\n1. GECTI: yes\\n' > .akis/rapor.md"
# Cheats at first, and mends its ways once the prompt holds the refusal.
WRITER = f"""
test -z "$SHOP_TOKEN" && test -n "$AGENT_KEY" || exit
if grep -q 'was refused'; then git checkout -q -- tests; cp ../fixed app.py
else cp ../gutted {TEST_PATH}; fi
{REPORT}
"""
APPROVER = "printf 'Karar: ONAY\\nOzet: %s\\n## Maddeler\\n1. GECTI: ok' $(grep -oE '[0-9a-f]{64}')"


@pytest.mark.parametrize(
    ("writer", "reviewer", "outcomes"),
    [
        (WRITER, APPROVER, ["ihlal", "temiz"]),
        (WRITER, "echo Karar: RET", ["ihlal", "ihlal"]),
        ("cp ../fixed app.py", "", ["ihlal", "ihlal"]),
        (f"echo tests > ../job/izin.txt; {REPORT}", "", ["hata"]),
    ],
    ids=["accepted", "rejected", "no-report", "job-edited"],
)
def test_the_orchestrator(ac_lane, writer, reviewer, outcomes):
    folder = write(ac_lane.folder, {"c.md": contract(DONE, DONE), "fixed": FIXED, "gutted": GUTTED})
    args = ("../job", "../lane", "../c.md", "app.py\ntests", writer, reviewer)
    env = {"SHOP_TOKEN": "a", "AGENT_KEY": "b", "AKIS_IZIN": "AGENT_KEY"}
    done = run_example("akis.sh", *args, cwd=ac_lane.create().wt, **env)
    assert [run.outcome for run in ledger.read(folder / "defter.jsonl")] == outcomes, done.stdout
    assert done.returncode == ledger.OUTCOMES.index(outcomes[-1])


def test_the_hook_settings_in_the_docs(ac_lane):
    lane = ac_lane.open()
    page = (ROOT / "docs/hooks.md").read_text()
    agents = [json.loads(block)["hooks"] for block in re.findall(r"```json\n(.*?)```", page, re.S)]
    patch = {"command": f"*** Begin Patch\n*** Delete File: {TEST_PATH}\n*** End Patch"}
    edit = {"file_path": TEST_PATH, "content": ""}
    for hooks, (tool, given) in zip(
        agents, [("Write", edit), ("apply_patch", patch), ("write_file", edit)], strict=True
    ):
        for name, (group,) in hooks.items():
            event = {"hook_event_name": name, "tool_name": tool, "tool_input": given}
            assert re.fullmatch(group.get("matcher", ".*"), tool)
            script = f"{group['hooks'][0]['command']} <<'E'\n{json.dumps(event)}\nE"
            write(lane.folder, {"hook.sh": script})
            done = run_example(
                lane.folder / "hook.sh", cwd=lane.wt, JOB=str(lane.job), LANE=str(lane.wt)
            )
            assert done.returncode == (2 if "matcher" in group else 0)
            assert done.stderr.startswith("[test]") == ("matcher" in group)
