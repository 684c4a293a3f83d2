"""Adds avlu's hooks to an agent's settings file and takes them out, keeping all else in it."""

import contextlib
import os
import re
from typing import Any

from sistem_oss.akis.agents.adapters.agent import Hooks
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_LIMIT = 16 * files.MB
# Hooks that the user wrote by hand name a lane, not an agent, and are not ours to remove.
_OURS = re.compile(r"(sistem-kapi|sistem_oss\.akis\.kapi)\S* kanca --ajan ")


def install(path: str, hooks: Hooks, backup: str) -> None:
    """Replace any earlier hooks of ours. `backup` keeps the file's bytes for `remove`."""
    settings = _read(path)
    others = _without_ours(settings)
    if others == settings:
        os.makedirs(os.path.dirname(backup), exist_ok=True)
        if os.path.exists(path):
            files.write_atomic(backup, files.read_bytes(path, _LIMIT))
        elif os.path.exists(backup):
            os.unlink(backup)
    table = dict(others.get("hooks", {}))
    for event, groups in hooks.items():
        table[event] = [*table.get(event, []), *groups]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_json(path, {**others, "hooks": table})


def remove(path: str, backup: str) -> bool:
    """Whether the file held hooks of ours. If nothing else changed, its old bytes come back."""
    settings = _read(path)
    others = _without_ours(settings)
    if others == settings:
        return False
    if os.path.exists(backup) and _pruned(_read(backup)) == _pruned(others):
        files.write_atomic(path, files.read_bytes(backup, _LIMIT))
    elif others or os.path.islink(path):
        files.write_json(path, others)
    else:
        os.unlink(path)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(path))
    with contextlib.suppress(FileNotFoundError):
        os.unlink(backup)
    return True


def switch_off(path: str) -> str | None:
    """The setting in this file that turns every hook off, if there is one."""
    settings = _read(path)
    if settings.get("disableAllHooks") is True:
        return "disableAllHooks"
    config = settings.get("hooksConfig")
    is_off = isinstance(config, dict) and config.get("enabled") is False
    return "hooksConfig.enabled" if is_off else None


def _read(path: str) -> dict[str, Any]:
    if not os.path.exists(path):
        return {}
    advice = "it was left as it is, so correct it and try again"
    try:
        settings = files.read_json(path, _LIMIT) if files.read_text(path, _LIMIT).strip() else {}
    except AvluError as error:
        raise AvluError(f"{error}; {advice}") from None
    table = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(table, dict) or not all(isinstance(v, list) for v in table.values()):
        raise AvluError(f"{path} must be a JSON object whose `hooks` holds lists; {advice}")
    return dict(settings)


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    table = settings.get("hooks", {})
    kept = {
        event: [rest for group in groups for rest in _group_without_ours(group)]
        for event, groups in table.items()
    }
    return settings if kept == table else _pruned({**settings, "hooks": kept})


def _group_without_ours(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not hooks or not isinstance(hooks, list):
        return [group]
    kept = [h for h in hooks if not (isinstance(h, dict) and _OURS.search(str(h.get("command"))))]
    return [{**group, "hooks": kept}] if kept else []


def _pruned(settings: dict[str, Any]) -> dict[str, Any]:
    """Without events that have no hook, and without `hooks` if none has."""
    table = {event: groups for event, groups in settings.get("hooks", {}).items() if groups}
    return {k: v for k, v in {**settings, "hooks": table}.items() if k != "hooks" or table}
