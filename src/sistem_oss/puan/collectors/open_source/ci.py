"""`oss_ci` and `oss_quickstart`: the default branch's newest finished commit, read by `gh`."""

import contextlib
import json
import math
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
from sistem_oss.puan.collectors.survey import Survey
from sistem_oss.puan.workspace import Workspace

_TIMEOUT_SECONDS = 60
_LOGGED_OUT = 4
_RUN_FIELDS = "databaseId,headSha,status,conclusion,workflowName,createdAt,event"
_SYSTEMS = {
    "Windows": re.compile(r"(?<![a-z])win(?:dows)?(?![a-z])"),
    "Linux": re.compile(r"linux|ubuntu"),
}
_ANY_SYSTEM = re.compile("|".join(["macos", *(each.pattern for each in _SYSTEMS.values())]))
_JOBS_ON_A_PAGE = 100
_QUICKSTART = re.compile(r"(?:\A| / )quickstart(?:\Z| \(| / )")
_WAIT = "Wait until every workflow of one commit has finished."
_CONNECT = "Check that `gh run list` works here."
_PUSH = "Push to the default branch, so that a workflow runs there."
_ADD_WORKFLOW = "Write a workflow with sistem-puani --ornek-ci, and get its jobs green."
_ADD_JOB = "Add a green CI job {}; sistem-puani --ornek-ci writes one."


class Job(NamedTuple):
    name: str
    conclusion: str
    labels: str = ""
    """Those of its runner, with spaces between them."""

    @property
    def system(self) -> str:
        """A runner of one's own may have labels that name no system. Then the job's name must."""
        return self.labels if _ANY_SYSTEM.search(self.labels.lower()) else self.name


def judge(jobs: Sequence[Job], commit: str) -> list[Reading]:
    states = {
        system: _state([job for job in jobs if pattern.search(job.system.lower())])
        for system, pattern in _SYSTEMS.items()
    }
    missing = " and ".join(system for system, state in states.items() if state != "green")
    quickstart = _state([job for job in jobs if _QUICKSTART.search(job.name.lower())])
    return [
        Reading(
            list(states.values()).count("green"),
            ", ".join(f"{system} {state}" for system, state in states.items()) + f" at {commit}",
            f"Run the tests in CI on {missing}, and get every job there green.",
        ),
        Reading(
            int(quickstart == "green"),
            f"quickstart {quickstart} at {commit}",
            "Run the README's first commands in a CI job named quickstart, and get it green.",
        ),
    ]


def _state(jobs: Sequence[Job]) -> str:
    conclusions = {job.conclusion for job in jobs} - {"skipped"}
    if not conclusions:
        return "not run"
    return "green" if conclusions == {"success"} else "red"


def _readings(workspace: Workspace) -> list[Reading]:
    try:
        return _newest_run(workspace)
    except AvluError as error:
        connect = error.step if isinstance(error, Unmeasured) else _CONNECT
        if not call.attempt(workspace.root, "remote").stdout.strip():
            connect = f"Push the repository to GitHub. {connect}"
        steps = (" ".join([*lacking, connect]) for lacking in _lacking(workspace))
        return [Reading(None, str(error).rstrip("."), step) for step in steps]


def _lacking(workspace: Workspace) -> tuple[list[str], list[str]]:
    """For each row, what the workflows lack. Without it, connecting `gh` would earn nothing."""
    survey = Survey(workspace.root, workspace.root, [])
    paths = [path for path in workspace.tracked if path.startswith(".github/workflows/")]
    if not paths:
        return [_ADD_WORKFLOW], [_ADD_WORKFLOW]
    text = re.sub("#.*", "", "\n".join(map(survey.text, paths))).lower()
    systems = " and ".join(name for name, pattern in _SYSTEMS.items() if not pattern.search(text))
    return (
        [_ADD_JOB.format(f"that tests on {systems}")] if systems else [],
        [] if "quickstart" in text else [_ADD_JOB.format("named quickstart")],
    )


def _newest_run(workspace: Workspace) -> list[Reading]:
    try:
        branch = _default_branch(workspace.root)
        listed = _gh(
            workspace.root, "run", "list", "--branch", branch, "-L", "100", "--json", _RUN_FIELDS
        )
        runs = _of_newest_commit(listed)
        if not runs:
            raise Unmeasured(f"no CI run has finished on {branch}", _WAIT if listed else _PUSH)
        jobs = [job for run in runs for job in _jobs(workspace.root, str(run["databaseId"]))]
        return judge(jobs, str(runs[0]["headSha"])[:7])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AvluError("gh gave an answer that cannot be read") from None


def _jobs(root: str, run: str) -> list[Job]:
    jobs = _gh(root, "run", "view", run, "--json", "jobs")["jobs"]
    # Only the REST API tells a job's runner. Where it does not answer, names still count.
    with contextlib.suppress(AvluError):
        labelled = []
        for page in range(1, math.ceil(len(jobs) / _JOBS_ON_A_PAGE) + 1):
            query = f"jobs?per_page={_JOBS_ON_A_PAGE}&page={page}"
            listed = _gh(root, "api", f"repos/{{owner}}/{{repo}}/actions/runs/{run}/{query}")
            labelled += listed["jobs"]
        # The jobs of a matrix may share one name, so a name cannot join the two lists.
        jobs = labelled or jobs
    return [Job(str(j["name"]), str(j["conclusion"]), " ".join(j.get("labels", ()))) for j in jobs]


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


COLLECTOR = Collector(("oss_ci", "oss_quickstart"), _readings, _CONNECT)
