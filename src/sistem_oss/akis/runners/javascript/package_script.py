"""The `test` script of a package.json, which starts one of the other runners."""

import os

from sistem_oss.akis.languages.javascript.node_modules import package
from sistem_oss.akis.languages.language import value_at
from sistem_oss.akis.model.paths import folders_above
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.system import programs

_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


class PackageScript(Runner):
    name = "package script"
    language = "javascript"
    manifests = ("package.json",)

    def detect(self, place: Place) -> Suite | None:
        manifest = package(place.base, place.folder + "package.json")
        script = value_at(manifest, "scripts", "test")
        if not isinstance(script, str) or "no test specified" in script:
            return None
        manager = manager_of(place)
        # `bun test` would start bun's own runner instead.
        arguments = "run test" if manager == "bun" else "test"
        # The test script at the top of a workspace is how its members are tested.
        is_workspace = "workspaces" in manifest or place.has("pnpm-workspace.yaml")
        return Suite(place.folder, self.name, manager, arguments, (place.folder,) * is_workspace)

    def is_installed(self, suite: Suite, place: Place) -> bool:
        manifest = package(place.base, place.folder + "package.json")
        needs_packages = manifest.get("dependencies") or manifest.get("devDependencies")
        folders = (os.path.join(place.checkout, up) for up in folders_above(place.folder + "_"))
        has_packages = any(os.path.isdir(folder + "node_modules") for folder in folders)
        return super().is_installed(suite, place) and (has_packages or not needs_packages)

    def prepare(self, run: Run) -> None:
        if run.project.is_copy:
            # pnpm would find that the copied node_modules has moved, and install again.
            run.env["npm_config_verify_deps_before_run"] = "false"
            run.env["pnpm_config_verify_deps_before_run"] = "false"


def manager_of(place: Place) -> str:
    """The nearest that is named and installed. npm runs any package's scripts."""
    for folder in reversed(folders_above(place.folder + "_")):
        named = str(package(place.base, folder + "package.json").get("packageManager", ""))
        locked = (tool for name, tool in _LOCK_FILES.items() if place.base.has(folder + name))
        if tool := named.partition("@")[0] or next(locked, ""):
            return tool if tool in _LOCK_FILES.values() and programs.find(tool) else "npm"
    return "npm"
