"""Adds a set of avlu's hooks to an agent's settings file and takes it out, keeping all else.

A set is named for the gate's command that its hooks call: `kanca` or `sir`.
"""

import contextlib
import json
import os
import re
from typing import Any

from sistem_oss.akis.agents.adapters.agent import Hooks
from sistem_oss.akis.agents.adapters.commented_json import Document, Path
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_LIMIT = 16 * files.MB
# Hooks that the user wrote by hand name a lane, not an agent, and are not ours to remove.
_OURS = re.compile(r"(?:sistem-kapi|sistem_oss\.akis\.kapi)\S* (\S+) --ajan ")
_LEFT_ALONE = "it was left as it is, so correct it and try again"


def install(path: str, hooks: Hooks, backup: str, name: str = "kanca") -> None:
    """Replace any earlier hooks of this set. `backup` keeps the file's bytes for `remove`."""
    document = _read(path)
    if not _ours(document):
        files.make_private_folder(os.path.dirname(backup))
        with contextlib.suppress(FileNotFoundError):
            os.unlink(backup)
        if os.path.exists(path):
            files.write_atomic(backup, files.read_bytes(path, _LIMIT))
    _take_out(document, name)
    if "hooks" not in document.value:
        document.append([], {}, "hooks")
    for event, groups in hooks.items():
        if event not in document.value["hooks"]:
            document.append(["hooks"], [], event)
        for group in groups:
            document.append(["hooks", event], group)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomic(path, document.text)


def remove(path: str, backup: str, name: str = "kanca") -> bool:
    """Whether the file held this set. If nothing else has changed, its old bytes come back."""
    document = _read(path)
    if not _take_out(document, name):
        return False
    if os.path.exists(backup) and _content(_read(backup)) == _content(document):
        files.write_atomic(path, files.read_bytes(backup, _LIMIT))
    elif document.value or document.comments or os.path.islink(path):
        files.write_atomic(path, document.text)
    else:
        os.unlink(path)
        with contextlib.suppress(OSError):
            os.removedirs(os.path.dirname(path))
    if not _ours(document):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(backup)
    return True


def commands(path: str, name: str) -> dict[str, str]:
    """The command that each event of this set calls. Empty if the set is not installed."""
    return {str(place[1]): line for place, of, line in _ours(_read(path)) if of == name}


def switch_off(path: str) -> str | None:
    """The setting in this file that turns every hook off, if there is one."""
    settings = _read(path).value
    if settings.get("disableAllHooks") is True:
        return "disableAllHooks"
    config = settings.get("hooksConfig")
    is_off = isinstance(config, dict) and config.get("enabled") is False
    return "hooksConfig.enabled" if is_off else None


def has_comments(path: str) -> bool:
    return bool(_read(path).comments)


def _read(path: str) -> Document:
    data = files.read_bytes(path, _LIMIT) if os.path.exists(path) else b""
    try:
        document = Document(data.decode() if data.decode("utf-8-sig").strip() else "{}\n")
    except UnicodeDecodeError:
        raise AvluError(f"{path} is not UTF-8; {_LEFT_ALONE}") from None
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno} is not valid JSON ({error.msg})"
        raise AvluError(f"{cause}; {_LEFT_ALONE}") from None
    except RecursionError:
        raise AvluError(f"{path} is nested too deeply; {_LEFT_ALONE}") from None
    table = document.value.get("hooks", {}) if isinstance(document.value, dict) else None
    if not isinstance(table, dict) or not all(isinstance(v, list) for v in table.values()):
        raise AvluError(f"{path} must be a JSON object whose `hooks` holds lists; {_LEFT_ALONE}")
    return document


def _ours(document: Document) -> list[tuple[Path, str, str]]:
    """Each hook of avlu's: its place, its set and its command."""
    found: list[tuple[Path, str, str]] = []
    for event, groups in document.value.get("hooks", {}).items():
        for number, group in enumerate(groups):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for position, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and (ours := _OURS.search(str(hook.get("command")))):
                    found.append(
                        (["hooks", event, number, "hooks", position], ours[1], ours.string)
                    )
    return found


def _take_out(document: Document, name: str) -> bool:
    """Remove the set's hooks, and each group or list that held nothing else."""
    places = [place for place, of, _ in _ours(document) if of == name]
    for place in reversed(places):
        document.remove(place)
        if document.is_empty(place[:4]):
            document.remove(place[:3])
        for holder in (place[:2], place[:1]):
            if document.is_empty(holder):
                document.remove(holder)
    return bool(places)


def _content(document: Document) -> tuple[dict[str, Any], list[str]]:
    """What the file says, apart from its layout and from events that have no hook."""
    table = {event: groups for event, groups in document.value.get("hooks", {}).items() if groups}
    return {**document.value, "hooks": table}, document.comments
