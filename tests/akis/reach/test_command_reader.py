import json
import random

import pytest

from reach_support import Tree
from sistem_oss.akis.reach.command_reader import Commands


def package(name="root", **scripts):
    return json.dumps({"name": name, "scripts": scripts})


def read(done, files, items=()):
    return Commands(done, items, Tree(files))


@pytest.mark.parametrize(
    "done",
    [
        *(
            f"{wrapper} './sub/run it.sh'"
            for wrapper in [
                *("env -u CI", "env -i A=1", "timeout -s KILL 60", "timeout --signal=KILL -k 5 1m"),
                *("nice -n 5", "nice -5", "sudo -Eu ci --", "uv run --with rich", "npx -y -p x"),
                *("uv --offline run --python 3.12", "pnpm exec", "pnpm", "poetry run", "time -p"),
                *("echo a | xargs -n 1 -I {}", "flock -w 3 /lock", "bash -eo pipefail", "exec"),
                *("stdbuf -oL nohup /usr/bin/env bash", "source", "! A='b c'", "bash <"),
            ]
        ),
        "bash sub/run\\ it.sh",
        "bash -ec 'true; cd sub && sh \"run it.sh\"'",
        "env -C sub sh 'run it.sh'",
        'S="sub/run it.sh"; "$PWD/$S"',
        'bash "${SCRIPT:-sub/run it.sh}"',
        'for f in sub/*.sh; do bash "$f"; done',
        'for d in sub; do (cd $d; bash "run it.sh"); done',
        'go() { bash "$1"; }; go "sub/run it.sh"',
        'test "$(bash "sub/run it.sh")" = ok',
        "bash <<'E'\nsh 'sub/run it.sh'\nE",
        '"$(git rev-parse --show-toplevel)/sub/run it.sh"',
        '"$CI_ROOT/sub/run it.sh"',
        "export PATH=$PWD/sub:$PATH; 'run it.sh'",
        "make -Csub",
        "make go -j 4 --directory=sub",
        "npm --prefix sub t",
        "npm test -w member",
        "pnpm -r run test",
        "yarn workspace member test",
        "cd sub && node --run test",
    ],
)
def test_the_way_to_a_script(done):
    files = {
        "sub/run it.sh": "ruff check .",
        "sub/Makefile": "S := run it.sh\ngo: first\nfirst:\n\t@-sh '$(S)'\n",
        "sub/package.json": package("member", test="run-s 'a:*'", **{"a:b": "sh 'run it.sh'"}),
    }
    commands = read(done, files)
    assert "sub/run it.sh" in commands.files
    assert "ruff" in commands.tools


@pytest.mark.parametrize(
    "done",
    [
        "echo './go.sh; ./go.sh' # ./go.sh",
        "cat <<E\n./go.sh\nE",
        "command -v ./go.sh",
        "env -u ./go.sh pytest",
        "shellcheck ./go.sh",
        "make test",
        "npm test",
        "just test",
        "task test",
    ],
)
def test_a_script_that_is_not_run(done):
    files = {
        "go.sh": "",
        "Makefile": "test:\n\tpytest\ndeploy:\n\t./go.sh\n",
        "justfile": "test:\n  pytest\ndeploy:\n  ./go.sh\n",
        "Taskfile.yml": "tasks:\n  test: pytest\n  deploy:\n    cmds:\n      - ./go.sh\n",
        "package.json": package(test="jest", deploy="./go.sh"),
    }
    assert "go.sh" not in read(done, files).files


def test_calls_are_unwrapped_and_know_their_folder():
    files = {
        "ci/all.sh": 'cd "$(dirname "$0")/.."\r\n(cd web; npm test -- -i)\r\nmake "$@"\r\n',
        "web/package.json": package(test="cross-env A=1 npx jest@29", pretest="tsc"),
        "Makefile": "PY ?= .venv/bin/python3.12\nt-%:\n\t$(PY) -m pytest $* -k 'a b'\n",
    }
    calls = read("./ci/all.sh t-unit", files).calls
    seen = [(call.tool, call.arguments, call.folder) for call in calls]
    assert ("jest", ("-i",), "web/") in seen
    assert ("tsc", (), "web/") in seen
    assert seen[-1] == ("pytest", ("unit", "-k", "a b"), "")
    assert [call.tool for call in calls if call.runs_tests] == ["npm", "jest", "pytest"]


def test_a_check_behind_an_unknown_wrapper():
    assert read("nix develop -c ./check.sh", {"check.sh": ""}).files == {"check.sh"}


def test_sub_commands_are_tools():
    done = "cargo +nightly --color never clippy && go -C x vet ./... && cargo fmt --check"
    assert read(done, {}).tools == {"cargo", "clippy", "go", "vet", "fmt"}


def test_a_script_below_the_check_is_protected_if_it_runs_tests_and_not_if_it_is_the_product():
    files = {"ci.sh": "./app.sh | diff - out\n./go.sh", "app.sh": "echo 1", "go.sh": "go test"}
    assert read("./ci.sh", files).files == {"ci.sh", "go.sh"}


def test_a_makefile_whose_targets_cannot_be_told_is_read_whole():
    files = {"Makefile": "all: x y z\nx: $(addprefix a,b)\nab:\n\t./go.sh\n", "go.sh": ""}
    assert "go.sh" in read("make", files).files


@pytest.mark.parametrize(
    ("done", "files"),
    [
        ("just test", {"justfile": 'r := "./go.sh"\ntest *x: a\na:\n  @{{r}}\n'}),
        ("task", {"Taskfile.yml": "tasks:\n  default:\n    deps: [a:b]\n  a:b: ./go.sh\n"}),
        ("make", {"Makefile": "$(warning run: x)\n%.o: %.c\nall:\n\t./go.sh\n"}),
        ("task test", {"Taskfile.yml": "tasks:\n  test:\n    cmds:\n      - cmd: './go.sh'\n"}),
        ("zsh check.zsh", {"check.zsh": "foreach x (a)\n./check/../go.sh\nend\n"}),
    ],
)
def test_files_in_other_notations(done, files):
    assert "go.sh" in read(done, files | {"go.sh": "pytest"}).files


def test_folders_that_do_not_exist_do_not_pile_up():
    assert len(read("cd a\n" * 500 + "pytest", {}).calls[-1].folder) < 20


def test_circles_end():
    files = {
        "a.sh": 'f() { f; f; }; f; x=$x$x$x; ./a.sh "$@" "$@" 1; make; npm test',
        "Makefile": "include Makefile\nA = $(A)$(A)\na: a $(A)\n\t$(MAKE) $(A); ./a.sh\n%: %.x\n",
        "package.json": package(test="npm test -- 1; ./a.sh"),
    }
    assert {"a.sh", "Makefile"} <= read("./a.sh", files).files


def test_noise_is_read_without_a_crash():
    pieces = "make npm yarn run cd bash -c -C -m -- - python env ./a.sh $x ${1:-} * .. / = '' ;"
    pieces = [*pieces.split(), *"\n\t:%()", "$(", "define ", "include ", "for a in", "do", "done"]
    chance = random.Random(0)

    def noise():
        return " ".join(chance.choices(pieces, k=chance.randrange(9)))

    for _ in range(1500):
        files = {"a.sh": noise(), "Makefile": noise(), "package.json": package(run=noise())}
        assert "" in read(noise(), files).folders
