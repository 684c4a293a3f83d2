"""The launchers that belong to no language: shells, wrappers and task runners."""

from sistem_oss.akis.languages.launcher import Launcher

_SHELL = Launcher("shell", valued="-o -O --rcfile --init-file")
_POWERSHELL = Launcher("shell", valued="-ExecutionPolicy", file="-File -f", inline="-Command")
_MAKE = Launcher(
    "task",
    valued="-I -o -W --include-dir --eval",
    folder="-C --directory",
    file="-f --file --makefile",
    task_files="GNUmakefile makefile Makefile",
    mixed=True,
)
LAUNCHERS = {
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
    "just": [
        Launcher(
            "task",
            folder="-d --working-directory",
            file="-f --justfile",
            task_files="justfile Justfile .justfile",
        )
    ],
    "task": [
        Launcher(
            "task",
            folder="-d --dir",
            file="-t --taskfile",
            mixed=True,
            task_files="Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml",
        )
    ],
}
