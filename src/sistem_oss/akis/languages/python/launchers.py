"""The programs that start Python and its tools."""

from sistem_oss.akis.languages.launcher import Launcher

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
LAUNCHERS = {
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
