"""Which files hold secrets: by their names, and by `dosya` under `[guvenlik]` in `avlu.toml`."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator

from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

SIZE_LIMIT = 4 * files.MB
MOST_FOLDERS = 2000

_IN_THE_HOME = (
    *(".env", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".git-credentials", ".npmrc", ".pypirc"),
    *(".vault-token", ".aws/credentials", ".docker/config.json", ".kube/config"),
    *(".config/gh/hosts.yml", ".config/gcloud/application_default_credentials.json"),
    *(".cargo/credentials.toml", ".gem/credentials", ".cache/huggingface/token"),
    *(".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env"),
)
_SECRET_NAME = re.compile(
    r"\.env(?:[._-].*)?|.+\.env|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519)(?:_[\w-]+)?|[._]netrc"
    r"|\.pgpass|\.git-credentials|\.pypirc|master\.key|.+\.(?:p12|pfx|jks)"
)
# Such a file is as often public, so its content decides.
_DOUBTFUL_NAME = re.compile(
    r"\.envrc|\.npmrc|.+\.(?:pem|key|tfvars)|\.?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml))?"
    r"|(?:service[-_]?account|client_secret).*\.json"
)
_TEMPLATE = re.compile(r"(?<![a-z])(?:example|sample|template|te?mpl|dist|defaults?|schema)\b")
_SOURCE_CODE = (".py", ".js", ".mjs", ".ts", ".md", ".go", ".rb")
_NOT_THE_PROJECTS = {
    *(".git", "node_modules", "site-packages", "__pycache__", ".venv", "venv", ".tox", "vendor"),
    *("target", "dist", "build", ".next", ".cache", ".mypy_cache", ".gradle", "Pods"),
}


class SecretFiles:
    """Those of the user, and of each project that one of `folders` lies in."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._home = os.path.expanduser("~")
        self._folders = [os.path.abspath(folder) for folder in folders]
        self._in_the_home = [os.path.normpath(f"{self._home}/{name}") for name in _IN_THE_HOME]

    def names(self, path: str) -> bool:
        """Whether the absolute `path` is a secret file, whatever it holds."""
        return not os.path.isdir(path) and any(
            _is_named(_SECRET_NAME, os.path.basename(place))
            or place in self._in_the_home
            or place in self._configured
            for place in (path, os.path.realpath(path))
        )

    def may_name(self, path: str) -> bool:
        """Whether it is one if it holds a secret."""
        in_ssh = os.path.dirname(path) == os.path.join(self._home, ".ssh")
        name = os.path.basename(path)
        return _is_named(_DOUBTFUL_NAME, name) or (in_ssh and _is_key_name(name))

    def all(self) -> list[str]:
        ssh = _entries(os.path.join(self._home, ".ssh"))
        keys = [entry.path for entry in ssh if _is_key_name(entry.name)]
        found = [*self._in_the_home, *keys, *self._configured]
        for top in self._tops:
            found += _search(top)
        return [p for p in dict.fromkeys(found) if os.path.exists(p) and not os.path.isdir(p)]

    @functools.cached_property
    def _tops(self) -> list[str]:
        """The top of each folder's project, or else the folder. The whole home is no project."""
        tops: list[str] = []
        for folder in self._folders:
            around = (p for p in _upwards(folder) if os.path.exists(os.path.join(p, ".git")))
            candidates = (p for p in (*around, folder) if not files.is_inside(p, self._home))
            tops += itertools.islice(candidates, 1)
        return list(dict.fromkeys(tops))

    @functools.cached_property
    def _configured(self) -> dict[str, None]:
        return dict.fromkeys(path for top in self._tops for path in _configured(top))


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    name = name.lower()
    return bool(pattern.fullmatch(name)) and not (
        _TEMPLATE.search(name) or name.endswith(_SOURCE_CODE) or name == "process.env"
    )


def _is_key_name(name: str) -> bool:
    return not name.endswith(".pub") and not name.startswith(("known_", "authorized_", "config"))


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def _search(top: str) -> Iterator[str]:
    """The nearest folders come first, since this runs after every tool and must end soon."""
    folders = [top]
    for folder in folders:
        for entry in _entries(folder):
            name = entry.name
            if entry.is_dir(follow_symlinks=False):
                if name not in _NOT_THE_PROJECTS and len(folders) < MOST_FOLDERS:
                    folders.append(entry.path)
            elif not name.endswith(_SOURCE_CODE) and (
                _is_named(_SECRET_NAME, name) or _is_named(_DOUBTFUL_NAME, name)
            ):
                yield entry.path


def _configured(top: str) -> list[str]:
    path = os.path.join(top, "avlu.toml")
    text = files.read_text(path, SIZE_LIMIT) if os.path.isfile(path) else ""
    if not any("dosya" in line.partition("#")[0] for line in text.split("\n")):
        return []
    # Few projects need these two, and they would add a fifth to every call.
    import glob
    import tomllib

    try:
        globs = tomllib.loads(text).get("guvenlik", {}).get("dosya", [])
    except (ValueError, AttributeError) as error:
        raise AvluError(f"{path} cannot be read ({error})") from None
    if not isinstance(globs, list) or not all(isinstance(each, str) for each in globs):
        raise AvluError(f'{path}: guvenlik.dosya must be a list, such as ["a.ini"]')
    found = []
    for pattern in globs:
        place = os.path.join(top, os.path.expanduser(pattern))
        whole = os.path.join(glob.escape(top), os.path.expanduser(pattern))
        whole += "/**" if os.path.isdir(place) else ""
        found += [place, *glob.glob(whole, recursive=True, include_hidden=True)]
    return [os.path.normpath(place) for place in found]
