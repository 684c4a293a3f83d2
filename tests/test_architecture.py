import ast
import functools
import graphlib
import importlib
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from sistem_oss.akis.rules import table
from support import ROOT

PACKAGE = ROOT / "src" / "sistem_oss"
SOURCES = sorted(PACKAGE.rglob("*.py"))
MAY_IMPORT = {
    "__init__": {"ortak"},
    "ortak": set(),
    "akis": {"ortak"},
    "kasa": {"ortak"},
    "anlam": {"ortak", "kasa"},
    "puanla": {"ortak", "kasa", "anlam"},
    "eklenti": {"ortak"},
    "puan": {"ortak", "kasa", "anlam", "puanla", "akis", "eklenti"},
}


@functools.cache
def imports(source):
    return list(_imports(source))


def _imports(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{source}: imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_imports_go_one_way_and_stay_in_the_standard_library(source):
    part = source.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for name in imports(source):
        top, _, rest = name.partition(".")
        if top == "sistem_oss":
            assert rest.partition(".")[0] in {part, "__version__", *MAY_IMPORT[part]}, name
        else:
            assert top in sys.stdlib_module_names, name


def test_one_runner_starts_every_process():
    starters = {s.name for s in SOURCES if any(n.startswith("subprocess") for n in imports(s))}
    assert starters == {"process.py", "windows_job.py"}


def test_one_function_looks_for_programs():
    assert [s.name for s in SOURCES if "shutil.which(" in s.read_text(encoding="utf-8")] == []


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and those for type checking count too."""
    modules = {
        ".".join(s.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): s
        for s in SOURCES
    }
    graph = {
        module: {n if n in modules else n.rpartition(".")[0] for n in imports(source)} - {module}
        for module, source in modules.items()
    }
    assert "sistem_oss.ortak.cli" in graph["sistem_oss.akis.kapi"]
    graphlib.TopologicalSorter(graph).prepare()


def test_no_folder_holds_much_more_than_a_dozen_modules():
    counts = Counter(source.parent for source in SOURCES if not source.stem.startswith("__"))
    assert {str(folder): count for folder, count in counts.items() if count > 13} == {}


def folder_imports():
    """Each import of one of avlu's modules, as the parts of the two paths below the package."""
    for source in SOURCES:
        for name in imports(source):
            parts = name.split(".")[1:] if name.startswith("sistem_oss.") else []
            while parts and not module_path(parts):
                parts.pop()
            if parts:
                yield source.relative_to(PACKAGE).parts, module_path(parts).parts


def module_path(parts):
    paths = (Path(*parts, "__init__.py"), Path(*parts).with_suffix(".py"))
    return next((path for path in paths if (PACKAGE / path).exists()), None)


def test_no_folders_import_each_other_in_a_circle():
    """A folder, with all that it holds, is one unit to the files and folders beside it."""
    graph = defaultdict(set)
    for source, target in folder_imports():
        if source != target:
            shared = next(n for n in range(len(source)) if source[n] != target[n])
            graph[source[: shared + 1]].add(target[: shared + 1])
    assert ("akis", "model") in graph["akis", "runs"]
    graphlib.TopologicalSorter(graph).prepare()


def test_the_gate_keeps_the_order_of_its_page():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = page.partition("| In `akis` |")[2].partition("\n\n")[0]
    order = [n for cell in re.findall(r"(?m)^\| (`.*?`) \|", rows) for n in cell.split("`")[1::2]]
    present = {s.relative_to(PACKAGE / "akis").parts[0] for s in (PACKAGE / "akis").rglob("*.py")}
    assert set(order) == present - {"__init__.py"}
    upwards = {
        ("/".join(source), "/".join(target))
        for source, target in folder_imports()
        if source[0] == target[0] == "akis" and order.index(target[1]) > order.index(source[1])
    }
    assert upwards == set()


def test_each_row_of_the_table_of_rules_names_its_function():
    for rule in table.RULES.values():
        module, _, function = rule.check.partition(":")
        assert callable(getattr(importlib.import_module(f"sistem_oss.akis.{module}"), function))
