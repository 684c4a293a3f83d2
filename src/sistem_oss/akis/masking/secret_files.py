"""Which files hold secrets: by their names, and by `dosya` under `[guvenlik]` in `avlu.toml`."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator

from sistem_oss.ortak import files, patterns
from sistem_oss.ortak.errors import AvluError

SIZE_LIMIT = 4 * files.MB
MOST_FOLDERS = 2000
_MOST_SETTINGS_FILES = 200

_IN_THE_HOME = (
    *(".env", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".git-credentials", ".npmrc", ".pypirc"),
    *(".vault-token", ".aws/credentials", ".docker/config.json", ".kube/config"),
    *(".config/gh/hosts.yml", ".config/gcloud/application_default_credentials.json"),
    *(".cargo/credentials.toml", ".gem/credentials", ".cache/huggingface/token"),
    *(".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env"),
)
_SETTINGS_IN_THE_HOME = (
    *(".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".m2/settings.xml"),
    *(".gradle/gradle.properties", ".config/pypoetry/auth.toml", ".config/composer/auth.json"),
    *(".terraform.d/credentials.tfrc.json", ".s3cfg", ".pg_service.conf", ".databrickscfg"),
)
_SECRET_NAME = re.compile(
    r"\.env(?:[._~-].*)?|.+\.env|\.flaskenv|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519)(?:_[\w-]+)?|[._]netrc"
    r"|\.pgpass|\.git-credentials|\.pypirc|master\.key|.+\.(?:p12|pfx|jks)"
)
_SETTINGS = r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|csv|xml|sh)"
# Such a file is as often public, so its content decides. In a store any value may be a secret.
_STORES = rf"\.envrc|\.?(?:secrets|credentials)(?:(?:[._-][\w.-]+)?{_SETTINGS})?"
_DOUBTFUL_NAME = re.compile(
    rf"{_STORES}|\.npmrc|\.yarnrc\.yml|.+\.(?:pem|key|p8|tfvars|tfvars\.json|secrets?)"
    rf"|(?:.*[._-])?(?:secrets?|credentials){_SETTINGS}|\.?secret|\.?token|database\.yml"
    r"|(?:service[-_]?account.*|client_secret.*|.*-adminsdk-.*|token|local\.settings)\.json"
)
# Settings may have any name. That git ignores them shows that they are private.
_MAY_BE_SETTINGS = re.compile(
    r"local|private|secret|cred|env|mcp|auth|key|token|pass|conf|settings|override|properties|tfstate"
)
_SETTINGS_AS_CODE = re.compile(r"(?:local_)?(?:settings|secrets?|credentials|config|keys|local)\.")
_SETTINGS_FOLDERS = ("secrets", ".secrets", ".env", ".envs", ".local", ".production")
# Docker's secrets are one value to a file.
_IN_A_SECRETS_FOLDER = re.compile(r"[/\\]\.?secrets[/\\][\w-]+(?:\.txt)?\Z")
_PUBLIC = (
    *("README.md", "README.rst", "package.json", "pyproject.toml", "requirements.txt", "Gemfile"),
    *("go.mod", "Cargo.toml", "pom.xml", "composer.json", "Dockerfile", "docker-compose.yml"),
    *("compose.yaml", "compose.yml", ".env.example", ".env.sample"),
)
_GIT_LINK = patterns.lazy(r"gitdir: (.*?)/\.git/")
_TEMPLATE = re.compile(r"(?<![a-z])(?:example|sample|template|te?mpl|dist|defaults?|schema)\b")
_SOURCE_CODE = (".py", ".js", ".mjs", ".ts", ".md", ".go", ".rb", ".tsx", ".jsx", ".java", ".rs")
_NOT_THE_PROJECTS = {".git", "node_modules", "site-packages", "__pycache__", ".mypy_cache"}
# A `.env` may be copied to the top of these, and the rest is too much to search.
_ONLY_THE_TOP = {
    *(".venv", "venv", ".tox", "vendor", "target", "dist", "build", ".next", ".cache", ".gradle"),
    "Pods",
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
        return _is_doubtful(path) or (in_ssh and _is_key_name(os.path.basename(path)))

    def is_a_store(self, path: str) -> bool:
        return _is_named(re.compile(_STORES), os.path.basename(path))

    def all(self) -> list[str]:
        ssh = _entries(os.path.join(self._home, ".ssh"))
        keys = [entry.path for entry in ssh if _is_key_name(entry.name)]
        found = [*self._in_the_home, *keys, *self._configured]
        found += (path for path, is_secret in self._found.items() if is_secret)
        return [p for p in dict.fromkeys(found) if os.path.exists(p) and not os.path.isdir(p)]

    def settings(self) -> list[str]:
        """Other files that may hold a password. It is a secret only in one that `is_private`."""
        found = [os.path.normpath(f"{self._home}/{name}") for name in _SETTINGS_IN_THE_HOME]
        others = [path for path, is_secret in self._found.items() if not is_secret]
        for top in self._tops:
            inside = [path for path in others if path.startswith(top + os.sep)]
            found += _maybe_untracked(top, inside[:_MOST_SETTINGS_FILES])
        return found

    def public(self) -> list[str]:
        """Files that show a project's own words."""
        places = (os.path.join(top, name) for top in self._tops for name in _PUBLIC)
        return [path for path in places if os.path.isfile(path) and not self.names(path)]

    def is_private(self, path: str) -> bool:
        if path not in self._found:
            return True
        # Few projects get here, and git would add a quarter to every call.
        from sistem_oss.ortak.git import personal_ignores

        return personal_ignores.covers(os.path.dirname(path), "./" + os.path.basename(path))

    @functools.cached_property
    def _found(self) -> dict[str, bool]:
        return dict(each for top in self._tops for each in _search(top))

    @functools.cached_property
    def _tops(self) -> list[str]:
        """The top of each folder's project, or else the folder. The whole home is no project."""
        tops: list[str] = []
        for folder in self._folders:
            around = (p for p in _upwards(folder) if os.path.exists(os.path.join(p, ".git")))
            candidates = (p for p in (*around, folder) if not files.is_inside(p, self._home))
            for top in itertools.islice(candidates, 1):
                tops += [
                    top,
                    *(p for p in _parent_checkout(top) if not files.is_inside(p, self._home)),
                ]
        return list(dict.fromkeys(tops))

    @functools.cached_property
    def _configured(self) -> dict[str, None]:
        return dict.fromkeys(path for top in self._tops for path in _configured(top))


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    name = name.lower()
    return bool(pattern.fullmatch(name)) and not (
        _TEMPLATE.search(name) or name.endswith(_SOURCE_CODE) or name == "process.env"
    )


def _is_doubtful(path: str) -> bool:
    name = os.path.basename(path)
    return _is_named(_DOUBTFUL_NAME, name) or bool(_IN_A_SECRETS_FOLDER.search(path))


def _parent_checkout(top: str) -> list[str]:
    """A worktree or a submodule has no `.env` of its own, and its programs load this one's."""
    with contextlib.suppress(OSError, AvluError):
        link = files.read_text(os.path.join(top, ".git"), files.MB)
        return [os.path.normpath(os.path.join(top, p)) for p in _GIT_LINK.findall(link)]
    return []


def _maybe_untracked(top: str, paths: list[str]) -> Iterator[str]:
    """Saves reading most settings. Git's index has each plain entry's path after its length."""
    index = b""
    with contextlib.suppress(OSError, AvluError):
        index = (
            files.read_bytes(os.path.join(top, ".git", "index"), 64 * files.MB) if paths else b""
        )
    for path in paths:
        name = os.fsencode(path[len(top) + 1 :].replace(os.sep, "/"))
        if len(name).to_bytes(2) + name + b"\0" not in index:
            yield path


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


def _search(top: str) -> Iterator[tuple[str, bool]]:
    """The secret and the settings files, each with whether it is one of the first.

    The nearest folders come first, since this runs after every tool and must end soon.
    """
    folders = [(top, True)]
    for folder, goes_deeper in folders:
        is_for_settings = os.path.basename(folder) in _SETTINGS_FOLDERS
        for entry in _entries(folder):
            name, is_link = entry.name, entry.is_symlink()
            if os.path.isdir(entry) if is_link else entry.is_dir():
                if goes_deeper and name not in _NOT_THE_PROJECTS and len(folders) < MOST_FOLDERS:
                    folders.append((entry.path, not is_link and name not in _ONLY_THE_TOP))
            elif name.endswith(_SOURCE_CODE):
                if goes_deeper and _SETTINGS_AS_CODE.match(name):
                    yield entry.path, False
            elif _is_named(_SECRET_NAME, name) or _is_doubtful(entry.path):
                yield entry.path, True
            elif goes_deeper and (is_for_settings or _MAY_BE_SETTINGS.search(name.lower())):
                yield entry.path, False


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
