"""The JVM: Maven and Gradle, which leave JUnit reports in folders of their own."""

import os
import re
from collections.abc import Iterator

from sistem_oss.akis.languages.ecosystem import CommandFacts, Ecosystem, is_test_class
from sistem_oss.akis.languages.run import Run
from sistem_oss.akis.model.change import Base

_TOOLS = {"mvn", "mvnd", "gradle"}
_REPORT_FOLDERS = {"target": ("surefire-reports", "failsafe-reports"), "build": ("test-results",)}
_MAVEN_SWITCHES = (
    r"skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory"
    r"|(?:maven\.test|surefire)\.[\w.]+"
)


class Jvm(Ecosystem):
    suffixes = ("java", "kt", "scala", "groovy")
    test_folders = ("androidtest", "testfixtures")
    configuration_names = ("junit-platform.properties", "testng.xml")
    configuration_endings = ("/.mvn/maven.config", "/.mvn/jvm.config", "/.mvn/extensions.xml")
    shared_files = ("pom.xml", "build.gradle", "build.gradle.kts")
    caches = (".gradle/", "surefire-reports/", "failsafe-reports/", "**/build/test-results/")
    build_tools = ("mvn", "gradle")

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        is_spec = stem.endswith("Spec") and suffix in ("scala", "groovy")
        return "/src/main/" not in "/" + path and (is_test_class(stem) or is_spec)

    def is_test_folder(self, folder: str) -> bool:
        """Gradle's source sets, such as src/integrationTest."""
        return folder.endswith("Test/") and folder.split("/")[-3:-2] == ["src"]

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        return _maven_settings(text) if name == "pom.xml" else _gradle_settings(text)

    def test_command(self, base: Base, root: str) -> list[str]:
        commands = []
        if base.has("pom.xml"):
            commands.append("./mvnw -B test" if base.has("mvnw") else "mvn -B test")
        if any(base.has(f"{n}.gradle{end}") for n in ("build", "settings") for end in ("", ".kts")):
            commands.append("./gradlew test" if base.has("gradlew") else "gradle test")
        return commands

    def prepare(self, run: Run) -> None:
        is_used = not _TOOLS.isdisjoint(run.project.tools)
        if run.reports_itself or not (is_used or re.search("mvnw|gradlew", run.project.scripts)):
            return
        # An old report would pass for this run's, and Gradle reruns tests whose reports are gone.
        for path in _report_files(run.project.root):
            os.unlink(path)
        run.more_junit.append(lambda: _report_files(run.project.root))
        if run.keep_going:
            run.extend("MAVEN_OPTS", "-Dmaven.test.failure.ignore=true", " ", ())
            run.extend("GRADLE_OPTS", "-Dorg.gradle.continue=true", " ", ())


def _report_files(root: str) -> Iterator[str]:
    for parent, folders, _ in os.walk(root):
        for output in _REPORT_FOLDERS.keys() & folders:
            for name in _REPORT_FOLDERS[output]:
                for place, below, found in os.walk(os.path.join(parent, output, name)):
                    # TestNG repeats its results there.
                    below[:] = [folder for folder in below if folder != "junitreports"]
                    reports = (n for n in found if n.startswith("TEST-") and n.endswith(".xml"))
                    yield from (os.path.join(place, report) for report in reports)
        unread = (*_REPORT_FOLDERS, "src", "node_modules")
        folders[:] = [name for name in folders if name not in unread and name[0] != "."]


def _maven_settings(text: str) -> list[str]:
    plugins = (block.partition("</plugin>")[0] for block in text.split("<plugin>")[1:])
    settings = [
        re.sub(r"\s+|<version>[^<]*</version>", "", block)
        for block in plugins
        if "surefire" in block or "failsafe" in block
    ]
    return settings + re.findall(rf"<(?:{_MAVEN_SWITCHES})>[^<]*", text)


def _gradle_settings(text: str) -> list[str]:
    """Each line that speaks of the test task, with the block that it opens."""
    lines = []
    depth = 0
    for line in map(str.strip, text.splitlines()):
        if depth > 0 or re.search(r"^(tasks\.)?test\b|[<(]['\"]?[Tt]est['\"]?[>)]", line):
            lines.append(line)
            depth = max(depth + line.count("{") - line.count("}"), 0)
    return lines
