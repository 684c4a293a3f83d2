"""What Python's runners share: finding the project's Python, and getting into its processes."""

import os
import posixpath
import shlex

from sistem_oss.akis.languages.python.environments import interpreter
from sistem_oss.akis.model.paths import folders_above
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.files import package_data
from sistem_oss.ortak.system import programs

_MANAGERS = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
    "Pipfile": "pipenv",
}
_SETTINGS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")


class PythonRunner(Runner):
    language = "python"
    manifests = (*_SETTINGS, "Pipfile", "requirements.txt", "manage.py")

    def suite(self, place: Place, arguments: str, covers: tuple[str, ...] = ()) -> Suite:
        return Suite(place.folder, self.name, _python(place), arguments, covers)

    def test_modules(self, place: Place) -> list[str]:
        """Empty if the folder is no project, and only has a test somewhere far below it."""
        tests = [path for path in place.tests if path.endswith(".py")]
        is_project = any(map(place.has, self.manifests)) or any(p.count("/") < 2 for p in tests)
        return tests if is_project else []

    def prepare(self, run: Run) -> None:
        """The modules on PYTHONPATH report, select, and import the tree's own source."""
        env, project = run.env, run.project
        env["_AVLU_TREES"] = "\n".join((project.root, *project.other_checkouts))
        gone = (p for p in project.changed if not os.path.lexists(os.path.join(project.root, p)))
        run.write("deleted.txt", "\0".join(gone))
        launchers = ("python", "python3", "pytest", "uv", "coverage")
        run.extend("PYTHONPATH", package_data("python_reporter"), os.pathsep, launchers)
        if project.is_copy:
            env.pop("UV_PROJECT_ENVIRONMENT", None)
            # `uv run --isolated` starts from an empty environment, and not from the copied one.
            if os.path.isdir(f"{project.root}/.venv") and "--isolated" not in project.scripts:
                env["UV_NO_SYNC"] = "1"


def settings_name_pytest(place: Place) -> bool:
    names = (path[len(place.folder) :] for path in place.base.children(place.folder))
    listed = [name for name in names if name.startswith("requirements")]
    texts = map(place.text, (*_SETTINGS, "Pipfile", *listed))
    return place.has("pytest.ini") or any("pytest" in text for text in texts)


def _python(place: Place) -> str:
    """The nearest environment counts: a member of a workspace uses that of its top."""
    for folder in reversed(folders_above(place.folder + "_")):
        if found := interpreter(os.path.join(place.checkout, folder)):
            return shlex.quote(posixpath.relpath(f"/{folder}{found}", f"/{place.folder}"))
        tools = [tool for name, tool in _MANAGERS.items() if place.base.has(folder + name)]
        tools += ["poetry"] * ("[tool.poetry" in place.base.text(folder + "pyproject.toml"))
        # pipenv may leave only a file that names its environment.
        tools += ["pipenv"] * os.path.isfile(os.path.join(place.checkout, folder, ".venv"))
        tool = next(filter(programs.find, tools), None)
        if tool and not os.environ.get("VIRTUAL_ENV"):
            return f"{tool} run python"
    return "python" if programs.find("python") else "python3"
