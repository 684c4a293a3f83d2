"""A profile that fits: it leaves out each metric for which nothing was found to measure."""

import os
from collections.abc import Mapping
from typing import Any

from sistem_oss.akis.lane import ledger
from sistem_oss.akis.vaka import results
from sistem_oss.kasa import contents
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors import security, toolchain
from sistem_oss.puan.collectors.open_source.coverage_run import is_test
from sistem_oss.puan.collectors.survey import Survey
from sistem_oss.puan.result import document

_AGENT_FILE = r"\A(?:(?:AGENTS|CLAUDE|GEMINI)\.md\Z|\.(?:claude|codex|gemini)/|\.github/copilot-)"


def left_out(survey: Survey, settings: Mapping[str, Any]) -> list[str]:
    def has(name: str, default_path: str) -> bool:
        return name in settings or os.path.exists(survey.absolute(default_path))

    has_vault = "hafiza.vault" in settings
    has_hook = has("guvenlik.kapi", security.DEFAULT_HOOK)
    # Where agents work, a missing hook is a gap, and one command closes it.
    needs_guard = not has_hook and bool(survey.first(_AGENT_FILE))
    attacks = os.environ.get("SISTEM_OSS_SALDIRI") or security.DEFAULT_ATTACKS
    applies = {
        "hafiza_gerileme": has_vault,
        "hafiza_yetenek": has_vault,
        "hafiza_olumsuz": has_vault and _can_forbid_a_note(survey, settings),
        "guvenlik_test": "guvenlik.test" in settings or needs_guard,
        "guvenlik_saldiri": has_hook and has("guvenlik.saldiri", attacks),
        "guvenlik_yanlis_red": has_hook or needs_guard,
        "akis_test": False,
        "akis_reviewer": os.path.isdir(results.default_folder(survey.root)),
        "akis_hata": has("orkestrasyon.defter", ledger.of_repository(survey.root)),
        "teslim_oran": False,
        "bakim_lint": "bakim.lint" in settings or toolchain.main_language(survey) == "py",
        "bakim_skill": "bakim.skill" in settings,
        # A project with code and no tests has a gap, not a metric that does not apply.
        "oss_kapsam": bool(toolchain.main_language(survey)) or any(map(is_test, survey.paths)),
    }
    ids = [name for name, does_apply in applies.items() if not does_apply]
    return document.short_names(document.built_in_metrics(), ids)


def _can_forbid_a_note(survey: Survey, settings: Mapping[str, Any]) -> bool:
    """A generated negative question needs a note that is archived, replaced or hidden."""
    if "hafiza.sorular" in settings:
        return True
    try:
        vault = Vault(os.path.join(survey.folder, os.path.expanduser(settings["hafiza.vault"])))
        return not all(note.live for note in contents.load(vault).notes.values())
    except (AvluError, OSError):
        return True
