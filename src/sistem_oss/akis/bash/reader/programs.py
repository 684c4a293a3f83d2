"""What the command reader knows of particular programs. Data only, one section an ecosystem."""

from sistem_oss.akis.bash.reader.launchers import Launcher

_SHELL = Launcher("shell", valued="-o -O --rcfile --init-file")
_POWERSHELL = Launcher("shell", valued="-ExecutionPolicy", file="-File -f", inline="-Command")
_MAKE = Launcher(
    "task",
    valued="-I -o -W --include-dir --eval",
    folder="-C --directory",
    file="-f --file --makefile",
    mixed=True,
)
_SYSTEM = {
    **{name: [_SHELL] for name in ("bash", "sh", "zsh", "dash", "ksh", "source", ".")},
    **{name: [_POWERSHELL] for name in ("pwsh", "powershell")},
    **{
        name: [Launcher()]
        for name in ("command", "builtin", "nohup", "setsid", "busybox", "chronic", "valgrind")
    },
    "exec": [Launcher(valued="-a")],
    "env": [Launcher(valued="-u --unset -a -P", folder="-C --chdir", inline="-S --split-string")],
    "time": [Launcher(valued="-f --format -o --output")],
    "timeout": [Launcher(valued="-s --signal -k --kill-after", skipped=1)],
    "gtimeout": [Launcher(valued="-s --signal -k --kill-after", skipped=1)],
    "nice": [Launcher(valued="-n --adjustment")],
    "ionice": [Launcher(valued="-c --class -n --classdata")],
    "stdbuf": [Launcher(valued="-i -o -e --input --output --error")],
    "taskset": [Launcher(skipped=1)],
    "flock": [Launcher(valued="-w --timeout --wait -E", inline="-c --command", skipped=1)],
    "sudo": [Launcher(valued="-u --user -g --group -p -C -h -r -t -T -U", folder="-D --chdir")],
    "doas": [Launcher(valued="-u -C")],
    "xargs": [Launcher(valued="-a -d -E -I -L -n -P -s --arg-file --max-args --max-procs")],
    "xvfb-run": [Launcher(valued="-e -f -n -p -s -w --server-args --server-num --error-file")],
    "mise": [Launcher(verb=verb, inline="-c --command") for verb in ("exec", "x")],
    "direnv": [Launcher(verb="exec", skipped=1)],
    "make": [_MAKE],
    "gmake": [_MAKE],
    "just": [Launcher("task", folder="-d --working-directory", file="-f --justfile")],
    "task": [Launcher("task", folder="-d --dir", file="-t --taskfile", mixed=True)],
}

_PYTHON_ITSELF = Launcher("script", valued="-W -X", inline="-c", module="-m")
_UV_RUN = Launcher(
    verb="run",
    valued="--with -w --with-editable --with-requirements --from --extra --no-extra --group"
    " --no-group --only-group --python -p --package --project --env-file --index --default-index"
    " --index-url -i --extra-index-url --find-links -f --cache-dir --config-file --color"
    " --resolution --prerelease --exclude-newer --link-mode --python-preference --index-strategy"
    " --upgrade-package -P --reinstall-package --refresh-package --config-setting -C",
    folder="--directory",
    module="-m --module",
)
_CONDA = Launcher(verb="run", valued="-n --name -p --prefix", folder="--cwd")
_PYTHON = {
    **{name: [_PYTHON_ITSELF] for name in ("python", "py", "pypy")},
    **{name: [_CONDA] for name in ("conda", "mamba", "micromamba")},
    "uv": [_UV_RUN, _UV_RUN._replace(verb="tool run")],
    "uvx": [_UV_RUN._replace(verb="")],
    "poetry": [Launcher(verb="run", valued="-P --project", folder="-C --directory")],
    "pipenv": [Launcher(verb="run", valued="--python")],
    "pipx": [Launcher(verb="run", valued="--spec --python")],
    "pdm": [Launcher(verb="run", valued="-p --project --venv")],
    "hatch": [Launcher(verb="run", valued="-e --env -p --project")],
    "pixi": [Launcher(verb="run", valued="-e --environment --manifest-path")],
    "rye": [Launcher(verb="run")],
    "coverage": [
        Launcher(
            "script",
            verb="run",
            valued="--source --include --omit --data-file --context --concurrency",
            module="-m --module",
            file="--rcfile",
        )
    ],
}

_NODE = Launcher(
    "script",
    valued="--env-file -C --conditions --test-reporter --test-reporter-destination --tsconfig"
    " --test-name-pattern --test-concurrency --test-timeout --project -P",
    inline="-e --eval -p --print",
    file="-r --require --import --loader --experimental-loader",
)
_NPX = Launcher(valued="-p --package", inline="-c --call", members="-w --workspace")
_NPM = Launcher(
    "package",
    valued="--loglevel --registry --cache --userconfig --script-shell",
    folder="--prefix -C",
    members="-w --workspace",
    everywhere="--workspaces --ws",
    mixed=True,
)
_PNPM = Launcher(
    "package",
    valued="--reporter --loglevel --workspace-concurrency --package",
    folder="-C --dir",
    members="-F --filter",
    everywhere="-r --recursive",
)
_YARN = Launcher("package", valued="--mutex -j --jobs --from --include --exclude", folder="--cwd")
_BUN = Launcher("package", folder="--cwd", members="-F --filter", file="-r --preload")
_MONOREPO = Launcher(
    "package", valued="--concurrency -t", members="-F --filter --scope", mixed=True
)
_SEVERAL = Launcher("package", valued="--max-parallel --npm-path", mixed=True)
_JS_COVERAGE = Launcher(
    valued="-r --reporter -x --exclude -n --include -o --reports-dir --report-dir --lines"
    " --branches --functions --statements -e --extension --src --temp-directory",
    file="-c --config --nycrc-path -i --require",
)
_JAVASCRIPT = {
    **{name: [_NODE] for name in ("node", "tsx", "ts-node")},
    **{name: [_NPX] for name in ("npx", "pnpx", "bunx")},
    **{name: [_SEVERAL] for name in ("run-s", "run-p", "npm-run-all")},
    **{name: [_JS_COVERAGE] for name in ("c8", "nyc")},
    "deno": [Launcher("script", verb="run", file="-c --config")],
    "npm": [
        *(_NPX._replace(verb=verb, folder=_NPM.folder) for verb in ("exec", "x")),
        *(_NPM._replace(verb=verb) for verb in ("run", "run-script", "")),
    ],
    "pnpm": [
        *(_PNPM._replace(runs="program", verb=verb) for verb in ("exec", "dlx")),
        *(_PNPM._replace(verb=verb) for verb in ("run", "")),
    ],
    "yarn": [
        *(_YARN._replace(runs="program", verb=verb) for verb in ("exec", "dlx")),
        *(_YARN._replace(verb=f"workspaces {v}") for v in ("foreach run", "foreach", "run")),
        _YARN._replace(verb="workspace", skipped=1),
        *(_YARN._replace(verb=verb) for verb in ("run", "")),
    ],
    "bun": [_NPX._replace(verb="x"), _BUN._replace(verb="run"), _BUN],
    "turbo": [_MONOREPO._replace(verb="run"), _MONOREPO],
    "lerna": [_MONOREPO._replace(verb="run")],
    "corepack": [Launcher()],
    "cross-env": [Launcher()],
    "cross-env-shell": [Launcher("lines")],
    "dotenv": [Launcher(valued="-e -v -c -f")],
    "concurrently": [Launcher("lines", valued="-n --names -c -m -s --success -p", mixed=True)],
}

_OTHERS = {
    "ruby": [Launcher("script", valued="-I", inline="-e", file="-r")],
    "bundle": [Launcher(verb="exec")],
    "rake": [Launcher("task", file="-f --rakefile", mixed=True)],
    "perl": [Launcher("script", valued="-I", inline="-e -E")],
    "php": [Launcher("script", valued="-d", inline="-r")],
    "rustup": [Launcher(verb="run", skipped=1)],
}

#: The ways in which each program starts another. The first that fits its arguments is meant.
LAUNCHERS: dict[str, list[Launcher]] = _SYSTEM | _PYTHON | _JAVASCRIPT | _OTHERS

#: What a task runner reads.
TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "gmake": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"),
    "rake": ("Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb"),
}
#: Programs whose first operand names the real tool, as in `cargo clippy`, with their options.
SUB_COMMANDS = {
    "cargo": Launcher(valued="--config -Z --color", folder="-C"),
    "go": Launcher(folder="-C"),
    "dotnet": Launcher(),
    "deno": Launcher(),
}
#: Runs each operand as a package script, where a package manager runs only the first.
RUN_SEVERAL = {"run-s", "run-p", "npm-run-all", "turbo"}
#: Runs a package script in the members of the workspace, with no flag that says so.
RUN_IN_MEMBERS = {"turbo", "lerna"}
#: Runs a program of that name where there is no such package script.
RUN_PROGRAMS_TOO = {"pnpm", "yarn", "bun"}
SCRIPT_ALIASES = {"t": "test", "tst": "test"}

BUILT_IN_RUNNER = "node --test"
#: Programs that run tests whatever their arguments.
TEST_RUNNERS = {
    *("pytest", "py.test", "unittest", "tox", "nox", "bats", "rspec", "ctest"),
    *("jest", "vitest", "mocha", "ava", "tap", BUILT_IN_RUNNER),
}
#: Programs that run tests when told to, as in `go test`.
BUILD_TOOLS = {"cargo", "go", "mvn", "gradle", "dotnet", "deno", "npm", "pnpm", "yarn", "bun"}
#: Options by which a test runner loads a file.
LOADING_OPTIONS = {"-c", "--config", "--config-file", "--rcfile", "-r", "--require", "--import"}
#: Endings of scripts that are not written for a shell.
OTHER_LANGUAGES = (".py", ".js", ".cjs", ".mjs", ".ts", ".mts", ".cts", ".rb", ".pl", ".php")
