"""Turborepo and Nx. They start other runners, or replay an earlier run from their caches."""

import os
import re

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite


class Turborepo(Runner):
    name = "turborepo"
    language = "javascript"

    def detect(self, place: Place) -> Suite | None:
        if re.search(r'"test"\s*+:', place.text("turbo.json") + place.text("turbo.jsonc")):
            return Suite(place.folder, self.name, "npx", "turbo run test", (place.folder,))
        return None

    def prepare(self, run: Run) -> None:
        """A partial run, or a red one that exits 0, must not be cached as a pass."""
        run.env["TURBO_FORCE"] = run.env["TURBO_REMOTE_CACHE_READ_ONLY"] = "true"
        run.env["TURBO_CACHE_DIR"] = os.path.join(os.path.dirname(run.folder), "turbo")
        run.env.pop("TURBO_CACHE", None)
        # Otherwise it keeps the reporters' variables from the tasks.
        run.env["TURBO_ENV_MODE"] = "loose"


class Nx(Runner):
    name = "nx"
    language = "javascript"

    def detect(self, place: Place) -> Suite | None:
        if place.has("nx.json"):
            return Suite(place.folder, self.name, "npx", "nx run-many -t test", (place.folder,))
        return None

    def prepare(self, run: Run) -> None:
        # A daemon would outlive the run, and keep its variables.
        run.env |= {"NX_SKIP_NX_CACHE": "true", "NX_DAEMON": "false"}
