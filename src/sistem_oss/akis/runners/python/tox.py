"""tox and nox, which start pytest or unittest. `avlu_tox.py` keeps those reporting."""

from collections.abc import Sequence

from sistem_oss.akis.runners.runner import Runner


class Tox(Runner):
    name = "tox"
    language = "python"
    programs = ("tox", "nox")

    def does_more(self, arguments: Sequence[str]) -> bool:
        return True
