"""`--mutasyon` on real commits that add a test.

    python tests/kiyas/mutation.py --proje CLONE COMMAND [--proje ...] [--commits N] [--sure]

Each commit is judged without its tests, where a changed line should be named, and with them,
where each finding is printed for a person to read. With `--sure` the time that the flag adds is
set beside mutmut on the changed functions and cosmic-ray with its git filter. Those need pytest.
"""

import ast
import re
import resource
import shlex
import sys
import time
from collections import Counter
from itertools import islice

from real_commits import arguments, commits
from replay import run


def judged(projects, wanted):
    """The commits that add a test and have mutants, each with its verdict."""

    def of(clone, command):
        for commit in filter(lambda each: each.adds_a_test(), commits(clone, command)):
            commit.check_out()
            verdict = commit.judge("--mutasyon")
            if verdict and any((verdict["mutasyon"] or {}).values()):
                yield commit, verdict

    for project in projects:
        yield from islice(of(*project), wanted)


def findings(commit, verdict):
    tally = Counter(verdict["mutasyon"])
    print(commit.name, verdict["mutasyon"], flush=True)
    for each in (notice for notice in verdict["dikkat"] if notice["tur"] == "mutant"):
        print(f"    {each['yol']}:{each['satir']}-{each['son_satir']}: {each['aciklama']}")
        tally["findings with the tests"] += 1
    commit.check_out(with_tests=False)
    # Where the commit changes an expectation, the old tests fail on its source.
    if bare := commit.judge("--mutasyon"):
        is_named = any(notice["tur"] == "mutant" for notice in bare["dikkat"])
        tally[outcome := "NOT " * (not is_named) + "named without the tests"] += 1
        print(f"    {outcome}", flush=True)
    return tally


def timed(work):
    """Its result, and its wall time and CPU time."""

    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    started, result = now(), work()
    return result, [after - before for before, after in zip(started, now(), strict=True)]


def changed_functions(commit):
    """As mutmut names their mutants."""
    for path in commit.sources:
        module = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
        changed = commit.changed_lines(path)
        for top in ast.parse((commit.root / path).read_bytes()).body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef) and any(
                    node.lineno <= line <= node.end_lineno for line in changed
                ):
                    name = f"x_{node.name}" if node is top else f"xǁ{top.name}ǁ{node.name}"
                    yield f"{module.replace('/', '.')}.{name}__mutmut_*"


def mutmut(commit):
    root = commit.root
    (root / "setup.cfg").unlink(missing_ok=True)
    flags = shlex.split(commit.command.partition("pytest")[2])
    tops = sorted({path.partition("/")[0] for path in commit.sources})
    with open(root / "pyproject.toml", "a") as settings:
        settings.write(
            f"\n[tool.mutmut]\npaths_to_mutate = {commit.sources}\nalso_copy = {tops}\n"
            f"pytest_add_cli_args = {flags}\n"
        )
    done = run("mutmut", "run", *changed_functions(commit), cwd=root)
    return len(re.findall(r"__mutmut_\d+", done.stdout.rpartition("Mutant results")[2]))


def cosmic_ray(commit):
    command = f"bash -c {shlex.quote(commit.command + ' -x')}"
    (commit.root / "cr.toml").write_text(
        f"[cosmic-ray]\nmodule-path = {commit.sources}\ntimeout = 30.0\nexcluded-modules = []\n"
        f"test-command = '''{command} '''\n[cosmic-ray.distributor]\nname = 'local'\n"
        f"[cosmic-ray.filters.git-filter]\nbranch = '{commit.sha}^'\n"
    )
    steps = (
        "cosmic-ray init cr.toml cr.sqlite && cr-filter-git --config cr.toml cr.sqlite"
        " && cosmic-ray exec cr.toml cr.sqlite && cosmic-ray dump cr.sqlite"
    )
    return run("bash", "-c", steps, cwd=commit.root).stdout.count('"worker_outcome": "normal"')


def times(commit):
    _, plain = timed(commit.judge)
    verdict, whole = timed(lambda: commit.judge("--mutasyon"))
    added = [with_flag - without for with_flag, without in zip(whole, plain, strict=True)]
    rows = [(verdict["mutasyon"]["denenen"], added)]
    for peer in (mutmut, cosmic_ray):
        commit.check_out()
        rows.append(timed(lambda peer=peer: peer(commit)))
    cells = (f"{wall:.1f} s ({cpu:.1f} CPU), {count} mutants" for count, (wall, cpu) in rows)
    print(f"| {commit.name} | {' | '.join(cells)} |", flush=True)
    # A peer that could not run says nothing of speed.
    return Counter(
        {
            (side, peer, clock): seconds[clock]
            for peer in (1, 2)
            if rows[peer][0]
            for side, seconds in (("ours", added), ("theirs", rows[peer][1]))
            for clock in (0, 1)
        }
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--sure", action="store_true")
    options = parser.parse_args()
    total = Counter()
    if options.sure:
        print("| Commit | avlu adds | mutmut | cosmic-ray |\n|---|---|---|---|")
    for commit, verdict in judged(options.proje, options.commits):
        total.update(times(commit) if options.sure else findings(commit, verdict))
    if not options.sure:
        print(dict(total))
    for peer, name, target in [(1, "mutmut", 0.5), (2, "cosmic-ray", 0.1)] * options.sure:
        wall, cpu = (total["ours", peer, n] / (total["theirs", peer, n] or 1e-9) for n in (0, 1))
        print(f"Against {name}: {wall:.2f} of its time, {cpu:.2f} of its CPU time; target {target}")


if __name__ == "__main__":
    sys.exit(main())
