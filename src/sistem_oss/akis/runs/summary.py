"""What a verdict tells besides its violations: what ran, and how the tests have moved."""

from sistem_oss.akis.census import check
from sistem_oss.akis.census.model import Test, tallies
from sistem_oss.akis.changes.changes import Inspection
from sistem_oss.akis.lane.lane import Lane
from sistem_oss.akis.output.deliver import Verdict
from sistem_oss.akis.runs.results import Results, census_line, counts, listed
from sistem_oss.akis.runs.shell.suite import SuiteRun
from sistem_oss.ortak.secrets.secret_shapes import mask


def begin(lane: Lane, tree: Inspection) -> Verdict:
    verdict, census = Verdict(tree.violations, tree.changed), lane.census
    exempt = Results(lane, tree).exempt_count(census) if census else 0
    verdict.digest = tree.digest
    verdict.summary.append(census_line(lane, exempt))
    verdict.facts |= {
        "ozet": tree.digest,
        "sayim": None if census is None else census.size,
        "sayim_notu": verdict.summary[0],
        "sayim_muaf": exempt,
        "kip": lane.job.mode,
        **{key: [] for key in ("kosular", "yesile_donen", "yeni_testler", "kalan_testler")},
    }
    return verdict


def add_run(verdict: Verdict, name: str, title: str, suite: SuiteRun) -> None:
    verdict.timed_out |= suite.result.timed_out
    verdict.summary.append(f"{title}: {counts(suite)}.")
    verdict.add_facts("kosular", [{"ad": name, "sonuc": counts(suite)}])


def add_tests(verdict: Verdict, key: str, tests: list[Test], title: str = "") -> None:
    """With a `title`, the text form lists them too."""
    names = [mask(str(test)) for test in tests]
    verdict.add_facts(key, names)
    if title and names:
        verdict.summary.append(f"{title} ({len(names)}): {listed(names, ', ')}")


def add_progress(verdict: Verdict, lane: Lane, suite: SuiteRun) -> None:
    add_tests(verdict, "kalan_testler", [failure.test for failure in check.failures(suite.cases)])
    if lane.census:
        progress = check.progress(lane.census, tallies(suite.cases))
        add_tests(verdict, "yesile_donen", progress.now_green, "Red to green")
        add_tests(verdict, "yeni_testler", progress.new, "New")


def add_uncommitted(verdict: Verdict, tree: Inspection) -> None:
    verdict.facts["commit_disi"] = missing = tree.not_committed()
    if missing:
        verdict.summary.append(
            f"HEAD lacks {len(missing)} judged change(s); commit them before you merge: "
            + listed(missing, ", ")
        )
