"""Rust: its tests, which may stand in the source, and cargo's settings."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable

from sistem_oss.akis.languages.language import CommandFacts, Context, Language, Loading, value_at
from sistem_oss.akis.languages.launcher import Launcher
from sistem_oss.akis.model.change import Base, Change
from sistem_oss.akis.model.paths import folders_above

_INCLUDED_DOC = r'\bdoc\s*+=\s*+include_str!\(\s*+"([^"]+)"'
_TARGET_KINDS = ("bin", "example", "bench")
_TEST_TABLES = ("test", "package.autotests", "profile.test", "workspace.default-members")
_LAUNCHERS = {
    "cargo": [Launcher("sub-command", valued="--config -Z --color", folder="-C")],
    "rustup": [Launcher(verb="run", skipped=1)],
}


class _Loading(Loading):
    configuration_names = ("nextest.toml",)
    configuration_endings = ("/.cargo/config", "/.cargo/config.toml")
    shared_files = ("Cargo.toml",)

    def loaded_from(self, folder_name: str) -> list[str]:
        return ["config", "config.toml"] if folder_name == ".cargo" else []

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        import tomllib

        document, before = tomllib.loads(text), tomllib.loads(original)
        targets = [document.get("lib")]
        for kind in _TARGET_KINDS:
            targets += document[kind] if isinstance(document.get(kind), list) else []
        switches = {
            f"{value_at(target, 'name') or 'lib'}.{key}": value_at(target, key)
            for target in targets
            for key in ("test", "doctest", "harness")
            # A new benchmark with a harness of its own takes no test away.
            if value_at(target, key) is not None
            and not (target in document.get("bench", ()) and target not in before.get("bench", ()))
        }
        return switches | {table: value_at(document, *table.split(".")) for table in _TEST_TABLES}

    def may_switch_tests(self, change: Change, context: Context) -> bool:
        import tomllib

        texts = (context.base.text(change.path), *change.texts())
        try:
            before, *after = (tomllib.loads(text).get("features") for text in texts)
        except (ValueError, RecursionError):
            return False
        return any(features != before for features in after)


class Rust(Language):
    suffixes = ("rs",)
    groups_by_package = True
    launchers = _LAUNCHERS
    loading = _Loading()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        """Cargo runs every file that lies directly in `tests`."""
        return path.split("/")[-2:-1] == ["tests"] or super().is_test_name(stem, suffix, path)

    def own_files(self, folder_name: bytes, names: Collection[bytes]) -> Collection[bytes]:
        return names if folder_name == b"target" and b"CACHEDIR.TAG" in names else ()

    def traces(self, folder: str, stem: str) -> list[str]:
        return [f"target/*/*/{stem}-*", f"target/*/.fingerprint/*/*-test-{stem}*"]

    def runs_inline_tests(self, context: Context) -> bool:
        return True

    def as_doc_comment(self, path: str, context: Context) -> Callable[[str], str] | None:
        if not path.endswith(".md"):
            return None
        for folder in (f"{above}src/" for above in folders_above(path)):
            included = re.findall(_INCLUDED_DOC, context.base.text(folder + "lib.rs"))
            if any(posixpath.normpath(folder + name) == path for name in included):
                return lambda text: re.sub(r"(?m)^", "//! ", text)
        return None

    def is_product_code(self, path: str, base: Base, changes: Iterable[Change]) -> bool:
        """A new module that the crate declares outside its tests."""
        name = re.escape(path.rpartition("/")[2].removesuffix(".rs"))
        declared = rf"(?:\A|[;}}]|//.*\n)\s*+(?:pub(?:\(\w+\))? )?mod {name};"
        sources = (c for c in changes if c.path.endswith(".rs") and not base.has(path))
        return path.endswith(".rs") and any(
            re.search(declared, text) for change in sources for text in change.texts()
        )
