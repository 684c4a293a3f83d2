"""unittest. `avlu_unittest.py` is its reporter."""

import re

from sistem_oss.akis.runners.python.interpreter import PythonRunner, settings_name_pytest
from sistem_oss.akis.runners.runner import Place, Suite

#: How many test files are read to tell which runner they are written for.
SAMPLE = 50
NEEDS_PYTEST = r"(?m)^(import pytest|from pytest|(async )?def test)"


class Unittest(PythonRunner):
    name = "unittest"
    programs = ("unittest",)

    def detect(self, place: Place) -> Suite | None:
        tests = self.test_modules(place)
        texts = "\n".join(map(place.text, tests[:SAMPLE]))
        if "TestCase" not in texts or settings_name_pytest(place) or re.search(NEEDS_PYTEST, texts):
            return None
        # unittest looks only into packages, so a plain folder of tests must be named.
        tops = {path.partition("/")[0] for path in tests}
        folder = next((name for name in ("tests", "test") if name in tops), "")
        is_found = not folder or place.has(f"{folder}/__init__.py")
        return self.suite(place, "-m unittest" + ("" if is_found else f" discover -s {folder}"))
