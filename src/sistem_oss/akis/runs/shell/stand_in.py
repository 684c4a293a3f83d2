"""A repository for a copy of a checkout: the same to read, and with nothing shared to write."""

import contextlib
import glob
import os
import shutil
from collections.abc import Callable, Sequence

from sistem_oss.ortak.git import call
from sistem_oss.ortak.git.store import Store
from sistem_oss.ortak.system import folders

# Facts about the repository. Settings that name a program or a folder do not come along.
_SETTINGS = (
    r"^(remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|user\.(name|email)"
    r"|core\.(filemode|symlinks|ignorecase|autocrlf|eol)|extensions\.objectformat)$"
)
_CORE = "[core]\nrepositoryformatversion = 1\nbare = false\n"


def make(root: str, copy: str, copy_folder: Callable[[str, str], bool]) -> None:
    """Give `copy` the branch, refs, remotes and index of `root`.

    `copy_folder` brings the objects. If it declines, git reads them where they are.
    """
    store, own = Store(root), os.path.join(copy, ".git")
    places = os.fsdecode(store.output("rev-parse", "--git-dir", "--git-common-dir")).splitlines()
    branch = store.answer("symbolic-ref", "--quiet", "HEAD")
    head = f"ref: {branch}" if branch else store.answer("rev-parse", "HEAD")
    private, common = (os.path.realpath(os.path.join(root, place)) for place in places)
    is_folder = os.path.lexists(own) and folders.is_folder(os.lstat(own))
    for name in set(os.listdir(own)) - {"objects"} if is_folder else ():
        folders.remove(os.path.join(own, name))
    contents = {
        "HEAD": os.fsencode(head + "\n"),
        "config": os.fsencode(_CORE + _settings(store)),
        "packed-refs": store.output("for-each-ref", "--format=%(objectname) %(refname)"),
    }
    objects = os.path.join(common, "objects")
    # A repository that borrows objects itself may name them by a relative path.
    borrows = os.path.exists(os.path.join(objects, "info", "alternates"))
    if borrows or not copy_folder(objects, os.path.join(own, "objects")):
        folders.remove(own)
        contents["objects/info/alternates"] = os.fsencode(objects) + b"\n"
    os.makedirs(os.path.join(own, "refs"))
    for name in ("shallow", "info/exclude"):
        with contextlib.suppress(OSError), open(os.path.join(common, name), "rb") as source:
            contents[name] = source.read()
    for name, data in contents.items():
        os.makedirs(os.path.dirname(os.path.join(own, name)), exist_ok=True)
        with open(os.path.join(own, name), "xb") as file:
            file.write(data)
    for pattern in ("index", "sharedindex.*"):
        for path in glob.glob(os.path.join(glob.escape(private), pattern)):
            shutil.copy2(path, own)


def update_index(copy: str, paths: Sequence[bytes]) -> None:
    """Make the index of `copy` agree with its files at `paths`."""
    if paths:
        words = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        env = {"GIT_DIR": os.path.join(copy, ".git"), "GIT_WORK_TREE": copy}
        call.attempt(copy, *words, stdin=b"\0".join([*sorted(paths), b""]), env=env)


def _settings(store: Store) -> str:
    text = ""
    for record in store.answer("config", "--local", "-z", "--get-regexp", _SETTINGS).split("\0")[
        :-1
    ]:
        key, _, value = record.partition("\n")
        section, *inner, name = key.split(".")
        title = f"{section} {_quoted('.'.join(inner))}" if inner else section
        text += f"[{title}]\n{name} = {_quoted(value or 'true')}\n"
        if name == "url":
            text += "pushurl = a-copy-cannot-push\n"
    return text


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
