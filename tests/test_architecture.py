import ast
import graphlib
import sys
from collections import Counter

import pytest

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


def imports(source):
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
