"""Which work a command's tests guard. No run may set that off after red or partial tests."""

import json

import pytest

from reach_support import Tree
from sistem_oss.akis.reach.order import Order


def scripts(**texts):
    return {"package.json": json.dumps({"scripts": texts})}


@pytest.mark.parametrize(
    ("command", "files", "guarded"),
    [
        ("pytest && ./deploy", {}, "deploy"),
        ("pytest\necho ok > passed", {}, ">"),
        ("pytest && echo $(git push)", {}, "git"),
        ("npm test", scripts(test="jest && npm publish"), "npm"),
        ("npm test", scripts(test="jest", posttest="deploy"), "deploy"),
        ("make", {"Makefile": "release: test\n\tdeploy\ntest:\n\tpytest\n"}, "deploy"),
        ("make test release", {"Makefile": "release:\n\tdeploy\ntest:\n\tpytest\n"}, "deploy"),
        ("just release", {"justfile": "release: test\n  deploy\ntest:\n  pytest\n"}, "deploy"),
        ("sh ci.sh", {"ci.sh": "set -e\npytest\ndeploy\n"}, "deploy"),
        ("for d in a b; do deploy $d; pytest $d; done", {}, "deploy"),
        ("for d in $(cat list); do deploy $d; pytest $d; done", {}, "deploy"),
        ("while read d; do deploy $d; pytest $d; done", {}, "deploy"),
        ("python ci.py && pytest", {"ci.py": "run('pytest'); deploy()"}, "python"),
        ("mvn deploy", {}, "mvn"),
        ("./gradlew test publish", {}, "gradlew"),
        ("tox", {}, "tox"),
        (
            "npx nx run-many -t test deploy",
            {"a/" + p: t for p, t in scripts(test="jest").items()},
            "task deploy",
        ),
        ("pytest && ruff check . && cargo clippy", {}, ""),
        ("./build && pytest | tee log && (cd web && npx jest) && echo done", {}, ""),
        ("make test", {"Makefile": "test: build\n\tpytest\nbuild:\n\tcc a.c\n"}, ""),
        ("npm test", scripts(pretest="node build.js", test="c8 mocha && node --test"), ""),
        ("pytest && prove --junit > $AKIS_JUNIT/a.xml", {}, ""),
        ("./mvnw -B test", {"mvnw": "curl x\nexec java"}, ""),
        ("python manage.py test", {"manage.py": ""}, ""),
    ],
)
def test_guarded_work(command, files, guarded):
    order = Order(command, Tree(files))
    assert (order.has_tests, " ".join(order.guarded_work)) == (True, guarded)
    assert not (guarded and order.ends_in_tests)


@pytest.mark.parametrize(
    ("command", "work"),
    [("./check && ./deploy", ["deploy"]), ("cd a && ./check | tee log && ruff check", [])],
)
def test_with_no_known_runner_the_first_step_is_the_test(command, work):
    assert Order(command, Tree({})).work_after_the_test == work
