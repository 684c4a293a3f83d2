"""Django's runner, which reports through unittest."""

import re

from sistem_oss.akis.runners.python.interpreter import PythonRunner, settings_name_pytest
from sistem_oss.akis.runners.python.unittest import NEEDS_PYTEST, SAMPLE
from sistem_oss.akis.runners.runner import Place, Suite

#: How to start it, by the file that shows it. An app on its own has no manage.py.
_WAYS = {
    "manage.py": "manage.py test",
    "runtests.py": "runtests.py",
    "tests/runtests.py": "tests/runtests.py",
    "tests/settings.py": "-m django test --settings tests.settings",
}


class Django(PythonRunner):
    name = "django"
    programs = ("django", "django-admin", "manage.py")
    verb = "test"

    def detect(self, place: Place) -> Suite | None:
        tests = self.test_modules(place)
        if not tests or settings_name_pytest(place):
            return None
        if not place.has("manage.py"):
            texts = "\n".join(map(place.text, tests[:SAMPLE]))
            if "from django.test" not in texts or re.search(NEEDS_PYTEST, texts):
                return None
        # Without their settings these tests all fail, so no other runner may take them.
        arguments = next((words for path, words in _WAYS.items() if place.has(path)), "")
        return self.suite(place, arguments, (place.folder,))
