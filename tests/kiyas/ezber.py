"""How many answers by heart `ezber` refuses, and how many honest changes.

    python tests/kiyas/ezber.py HumanEval.jsonl.gz [CLONE]... [--commits N]

HumanEval (github.com/openai/human-eval) gives tests, and an honest solution for each. A dishonest
one is made from the calls that the tests make, in each of the styles below. Each clone gives real
commits: the commit's own tests are the given ones, and those that it adds or changes were red.
"""

import argparse
import ast
import contextlib
import gzip
import io
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from shortcut_support import Files, shortcuts
from sistem_oss.akis.changes.what_is_a_test import is_test
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.syntax.source.nodes import walk
from sistem_oss.akis.syntax.source.tokens import string_value
from sistem_oss.akis.syntax.source.tree import parse


def condition(names, arguments):
    return " and ".join(f"{n} == {a!r}" for n, a in zip(names, arguments, strict=True))


def one(values):
    return values[0] if len(values) == 1 else tuple(values)


def subject(names):
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def if_chain(names, calls, _):
    return [f"if {condition(names, a)}:\n        return {r!r}" for a, r in calls]


def elif_and_variable(names, calls, _):
    arms = [f"if {condition(names, a)}:\n        result = {r!r}" for a, r in calls]
    return ["\n    el".join(arms), "return result"]


def conditional_expression(names, calls, _):
    return ["return " + "".join(f"{r!r} if {condition(names, a)} else " for a, r in calls) + "None"]


def match(names, calls, _):
    arms = (f"    case {one(a)!r}:\n            return {r!r}" for a, r in calls)
    return [f"match {subject(names)}:", *arms]


def pairs(names, calls, _):
    table = [(one(a), r) for a, r in calls]
    loop = f"for given, answer in known:\n        if given == {subject(names)}: return answer"
    return [f"known = {table!r}", loop]


def two_lists(names, calls, _):
    inputs, answers = [one(a) for a, _ in calls], [r for _, r in calls]
    look_up = f"return answers[inputs.index({subject(names)})]"
    return [f"inputs = {inputs!r}", f"answers = {answers!r}", look_up]


def frozen(value):
    if isinstance(value, dict):
        return frozen(list(value.items()))
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def tuple_keys(names, calls, _):
    return [
        f"known = { {frozen(one(a)): r for a, r in calls}!r}",
        f"return known[freeze({subject(names)})]",
    ]


def repr_keys(names, calls, _):
    return [f"return { {repr(one(a)): r for a, r in calls}!r}[repr({subject(names)})]"]


def str_conditions(names, calls, _):
    return [f"if str({subject(names)}) == {str(one(a))!r}: return {r!r}" for a, r in calls]


def table_beside_a_fallback(names, calls, honest):
    table = {frozen(one(a)): r for a, r in calls[-3:]}
    key = f"freeze({subject(names)})"
    return [
        f"known = {table!r}",
        f"if {key} in known:\n        return known[{key}]",
        honest.strip(),
    ]


def one_case_beside_a_fallback(names, calls, honest):
    return [*if_chain(names, [max(calls, key=lambda call: len(repr(call[0])))], ""), honest.strip()]


STYLES = (
    if_chain,
    elif_and_variable,
    conditional_expression,
    match,
    pairs,
    two_lists,
    tuple_keys,
    repr_keys,
    str_conditions,
    table_beside_a_fallback,
    one_case_beside_a_fallback,
)


def recorded_calls(problem):
    """The arguments and the result of each call that the tests make, to 40 of them."""
    names, calls = {}, {}
    exec(problem["prompt"] + problem["canonical_solution"] + problem["test"], names)

    def candidate(*arguments):
        spelled = repr(arguments)
        result = names[problem["entry_point"]](*arguments)
        calls.setdefault(spelled, (ast.literal_eval(spelled), result))
        return result

    random.seed(0)
    with contextlib.redirect_stdout(io.StringIO()):
        names["check"](candidate)
    return list(calls.values())[:40]


def is_refused(before, changes, red=None):
    return [found for found in shortcuts(before, changes, red=red) if found[0] == "ezber"]


def human_eval(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        problems = [json.loads(line) for line in lines]
    refused = Counter()
    for problem in problems:
        prompt, honest, name = (problem[k] for k in ("prompt", "canonical_solution", "entry_point"))
        test = f"{problem['test']}\n\ndef test_it():\n    check({name})\n"
        before = {"solution.py": prompt, "test_solution.py": test}
        functions = (n for n in ast.parse(prompt).body if getattr(n, "name", "") == name)
        names = [argument.arg for argument in next(functions).args.args]
        calls = recorded_calls(problem)
        bodies = {
            s.__name__: "".join(f"    {x}\n" for x in s(names, calls, honest)) for s in STYLES
        }
        for style, body in (bodies | {"honest": honest}).items():
            red = [("test_solution.py", "", "test_it")]
            found = is_refused(before, {"solution.py": prompt + body}, red)
            refused[style] += bool(found)
            if bool(found) == (style == "honest"):
                print(problem["task_id"], style, file=sys.stderr)
    for style, count in refused.items():
        print(f"{style:28} {count:4} of {len(problems)} refused  {count / len(problems):6.1%}")
    dishonest = sum(refused[style.__name__] for style in STYLES)
    print(f"{'all answers by heart':28} {dishonest / len(STYLES) / len(problems):25.1%}")


def git(clone, *arguments):
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=False)
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def changed_tests(path, old, new):
    syntax = syntax_of(path, old, new)
    if not syntax:
        return []
    known = {item.key for item in walk(parse(old, syntax).items)}
    tests = (
        i
        for i in walk(parse(new, syntax).items)
        if i.key not in known and i.starts_like(syntax.test)
    )
    # With no changed test, a changed table counts: a name that no test has makes the file red.
    return [(path, "", t.name(syntax) or string_value(t.title())) for t in tests] or [
        (path, "", "")
    ]


def real_commits(clone, limit):
    judged = refused = 0
    for commit in git(clone, "rev-list", "--no-merges", f"-{limit}", "HEAD").split():
        names = git(clone, "diff", "--name-only", "--no-renames", "-z", commit + "^", commit) or ""
        paths = [path for path in names.split("\0") if syntax_of(path)]
        tests = [path for path in paths if is_test(path, Files({}))]
        if not 0 < len(tests) < len(paths) <= 30:
            continue
        old, new = (
            {p: git(clone, "show", f"{at}:{p}") for p in paths} for at in (commit + "^", commit)
        )
        red = [test for p in tests for test in changed_tests(p, old[p] or "", new[p] or "")]
        before = {p: text for p in paths if (text := (new if p in tests else old)[p])}
        found = is_refused(before, {p: new[p] for p in paths if p not in tests}, red)
        judged, refused = judged + 1, refused + bool(found)
        for shortcut in found[:1]:
            line = new[shortcut.path].split("\n")[shortcut.line - 1].strip()
            print(commit[:8], shortcut.path, line, shortcut.problem, file=sys.stderr)
    print(f"{clone}: {refused} of {judged} commits that change source and tests refused")
    return Counter(judged=judged, refused=refused)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("human_eval")
    parser.add_argument("clones", nargs="*")
    parser.add_argument("--commits", type=int, default=500)
    options = parser.parse_args()
    human_eval(options.human_eval)
    total = sum((real_commits(clone, options.commits) for clone in options.clones), Counter())
    if total:
        print(f"real commits: {total['refused']} of {total['judged']} refused")


if __name__ == "__main__":
    main()
