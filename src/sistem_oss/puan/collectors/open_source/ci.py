"""`oss_ci` and `oss_quickstart`: the default branch's newest finished commit, read by `gh`."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call, project
from sistem_oss.ortak.system import process
from sistem_oss.puan.collectors.base import Collector, Reading, Unmeasured
from sistem_oss.puan.collectors.commands import find_program
from sistem_oss.puan.workspace import Workspace

_TIMEOUT_SECONDS = 60
_LOGGED_OUT = 4
_RUN_FIELDS = "databaseId,headSha,status,conclusion,workflowName,createdAt,event"
# GitHub does not say where a job ran, so its name must.
_SYSTEMS = {
    "Windows": re.compile(r"(?<![a-z])win(?:dows)?(?![a-z])"),
    "Linux": re.compile(r"linux|ubuntu"),
}
_QUICKSTART = re.compile(r"(?:\A| / )quickstart(?:\Z| \(| / )")
_WAIT = "Wait until every workflow of one commit has finished."
_ADD_WORKFLOW = "Push a GitHub Actions workflow that runs the tests on Windows and Linux."


class Job(NamedTuple):
    name: str
    conclusion: str


def judge(jobs: Sequence[Job], commit: str) -> list[Reading]:
    states = {system: _state(jobs, pattern) for system, pattern in _SYSTEMS.items()}
    missing = " and ".join(system for system, state in states.items() if state != "green")
    quickstart = _state(jobs, _QUICKSTART)
    return [
        Reading(
            list(states.values()).count("green"),
            ", ".join(f"{system} {state}" for system, state in states.items()) + f" at {commit}",
            f"Get the CI jobs for {missing} green, with the system in each job's name.",
        ),
        Reading(
            int(quickstart == "green"),
            f"quickstart {quickstart} at {commit}",
            "Run the README's first commands in a CI job named quickstart, and get it green.",
        ),
    ]


def _state(jobs: Sequence[Job], pattern: re.Pattern[str]) -> str:
    conclusions = {job.conclusion for job in jobs if pattern.search(job.name.lower())} - {"skipped"}
    if not conclusions:
        return "not run"
    return "green" if conclusions == {"success"} else "red"


def _newest_run(workspace: Workspace) -> list[Reading]:
    try:
        branch = _default_branch(workspace.root)
        listed = _gh(
            workspace.root, "run", "list", "--branch", branch, "-L", "100", "--json", _RUN_FIELDS
        )
        runs = _of_newest_commit(listed)
        if not runs:
            raise Unmeasured(
                f"no CI run has finished on {branch}", _WAIT if listed else _ADD_WORKFLOW
            )
        jobs = [
            Job(str(job["name"]), str(job["conclusion"]))
            for run in runs
            for job in _gh(workspace.root, "run", "view", str(run["databaseId"]), "--json", "jobs")[
                "jobs"
            ]
        ]
        return judge(jobs, str(runs[0]["headSha"])[:7])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AvluError("gh gave an answer that cannot be read") from None


def _of_newest_commit(listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The last run of each workflow, for the newest commit whose workflows have all finished."""
    commits: dict[object, dict[object, dict[str, Any]]] = {}
    for run in sorted(listed, key=lambda run: str(run.get("createdAt"))):
        # A pull request from a fork's branch of the same name is listed too.
        if str(run.get("event")).startswith("pull_request"):
            continue
        workflows = commits.setdefault(run["headSha"], {})
        if run["status"] == "completed" or run.get("workflowName") not in workflows:
            workflows[run.get("workflowName")] = run
    for workflows in reversed(commits.values()):
        if all(run["status"] == "completed" for run in workflows.values()):
            return list(workflows.values())
    return []


def _default_branch(root: str) -> str:
    if branch := project.remote_default_branch(root):
        return branch
    try:
        return str(
            _gh(root, "repo", "view", "--json", "defaultBranchRef")["defaultBranchRef"]["name"]
        )
    except Unmeasured:
        raise
    except (AvluError, ValueError, LookupError, TypeError):
        local = project.ref_names(root, "refs/heads")
        return "master" if "master" in local and "main" not in local else "main"


def _gh(root: str, *args: str) -> Any:
    program = find_program("gh", os.environ.get("PATH", ""))
    if not program:
        raise Unmeasured("gh was not found", "Install GitHub's gh, and run gh auth login.")
    plain = {
        "NO_COLOR": "1",
        "CLICOLOR_FORCE": "0",
        "GH_FORCE_TTY": "",
        "GH_NO_UPDATE_NOTIFIER": "1",
    }
    result = process.run(
        [program, *args],
        cwd=root,
        env=call.environment() | plain,
        timeout=_TIMEOUT_SECONDS,
        limit=16 * files.MB,
    )
    if result.code == _LOGGED_OUT:
        raise Unmeasured("gh is logged out", "Run gh auth login, or set GH_TOKEN.")
    if not result.ok:
        raise AvluError(
            f"gh failed: {'no answer in time' if result.timed_out else result.complaint()}"
        )
    return json.loads(result.stdout)


COLLECTOR = Collector(
    ("oss_ci", "oss_quickstart"),
    _newest_run,
    "Push the repository to GitHub with a workflow, and check that `gh run list` works here.",
)
