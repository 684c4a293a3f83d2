"""Finds a program by its name. The current folder is never searched.

The current folder is often one that an agent can write to, and so could hold a false `git`.
`shutil.which` searches it on Windows, and on any system where PATH has `.` or an empty entry.
"""

import os
from collections.abc import Mapping


def find(name: str, env: Mapping[str, str] | None = None) -> str | None:
    """The absolute path of the program, from the PATH of `env`.

    A name with a folder in it, such as `./check`, means just that file.
    """
    env = os.environ if env is None else env
    if os.path.dirname(name):
        places = [os.path.abspath(name)]
    else:
        folders = (folder.strip('"') for folder in os.get_exec_path(env))
        places = [os.path.join(folder, name) for folder in folders if os.path.isabs(folder)]
    endings = [""]
    if os.name == "nt":
        known = (env.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        endings = [""] if os.path.splitext(name)[1].lower() in filter(None, known) else known
    paths = (place + ending for place in places for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
