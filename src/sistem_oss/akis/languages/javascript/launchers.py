"""The programs that start scripts, package scripts and installed tools."""

from sistem_oss.akis.languages.launcher import Launcher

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
    or_program=True,
)
_YARN = Launcher(
    "package",
    valued="--mutex -j --jobs --from --include --exclude",
    folder="--cwd",
    or_program=True,
)
_BUN = Launcher(
    "package", folder="--cwd", members="-F --filter", file="-r --preload", or_program=True
)
_MONOREPO = Launcher(
    "package",
    valued="--concurrency -t",
    members="-F --filter --scope",
    mixed=True,
    always_everywhere=True,
)
_SEVERAL = Launcher("package", valued="--max-parallel --npm-path", mixed=True, several=True)
_JS_COVERAGE = Launcher(
    valued="-r --reporter -x --exclude -n --include -o --reports-dir --report-dir --lines"
    " --branches --functions --statements -e --extension --src --temp-directory",
    file="-c --config --nycrc-path -i --require",
)
LAUNCHERS = {
    **{name: [_NODE] for name in ("node", "tsx", "ts-node")},
    **{name: [_NPX] for name in ("npx", "pnpx", "bunx")},
    **{name: [_SEVERAL] for name in ("run-s", "run-p", "npm-run-all")},
    **{name: [_JS_COVERAGE] for name in ("c8", "nyc")},
    "deno": [Launcher("script", verb="run", file="-c --config"), Launcher("sub-command")],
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
        *(
            _YARN._replace(verb=f"workspaces {v}", always_everywhere=True)
            for v in ("foreach run", "foreach", "run")
        ),
        _YARN._replace(verb="workspace", skipped=1, always_everywhere=True),
        *(_YARN._replace(verb=verb) for verb in ("run", "")),
    ],
    "bun": [
        Launcher("sub-command", verb="test"),
        _NPX._replace(verb="x"),
        _BUN._replace(verb="run"),
        _BUN,
    ],
    "turbo": [_MONOREPO._replace(verb=verb, several=True) for verb in ("run", "")],
    "nx": [
        _MONOREPO._replace(
            verb=verb, valued="--exclude --base --head", members="-p --projects", several=True
        )
        for verb in ("run-many", "affected")
    ],
    "lerna": [_MONOREPO._replace(verb="run")],
    "corepack": [Launcher()],
    "cross-env": [Launcher()],
    "cross-env-shell": [Launcher("lines")],
    "dotenv": [Launcher(valued="-e -v -c -f")],
    "concurrently": [Launcher("lines", valued="-n --names -c -m -s --success -p", mixed=True)],
}
