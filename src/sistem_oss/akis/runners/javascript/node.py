"""The runners that live in a Node process. Each has a reporter in `veri/node_reporter`."""

import json
import os
import re

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.files import package_data
from sistem_oss.ortak.formats.outcomes import Case

_FAILED_HOOK = (
    r'"(before|after) (all|each)" hook|Test execution failure: |^ ?Test suite failed to run'
)


class NodeTest(Runner):
    name = "node"
    language = "javascript"
    programs = ("node", "tsx")
    verb = "--test"


class Playwright(Runner):
    name = "playwright"
    language = "javascript"
    programs = ("playwright",)
    verb = "test"

    def detect(self, place: Place) -> Suite | None:
        is_set_up = any(place.has(f"playwright.config.{end}") for end in ("ts", "js", "mjs"))
        return Suite(place.folder, self.name, "npx", "playwright test") if is_set_up else None


class InNode(Runner):
    language = "javascript"
    programs = ("jest", "vitest", "mocha", "_mocha", "ava", "tap", "tape")

    def prepare(self, run: Run) -> None:
        if not run.reports_itself:
            preload = package_data(os.path.join("node_reporter", "preload.cjs"))
            option = f"--require {json.dumps(preload, ensure_ascii=False)}"
            run.extend("NODE_OPTIONS", option, " ", ["node"])
        run.env.setdefault("JEST_JUNIT_ADD_FILE_ATTRIBUTE", "true")

    def is_stand_in(self, case: Case) -> bool:
        return bool(re.search(_FAILED_HOOK, case.name))
