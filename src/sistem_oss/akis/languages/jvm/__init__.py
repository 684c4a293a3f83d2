"""The JVM: the names of its tests, and the test settings of Maven and Gradle."""

import re

from sistem_oss.akis.languages.language import CommandFacts, Language, Loading, is_test_class

_SOURCE = r"(.*?)src/(?:main|test)/\w++/(.+?)(?:\.(?:java|kt|scala|groovy))?"
_MAVEN_OUTPUT = r"(.*?)target/(?:test-)?classes/(.+?)(?:(?:\$[^/]*)?\.class)?"
_MAVEN_SWITCHES = (
    r"skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory"
    r"|(?:maven\.test|surefire)\.[\w.]+"
)


class _Loading(Loading):
    configuration_names = ("junit-platform.properties", "testng.xml")
    configuration_endings = ("/.mvn/maven.config", "/.mvn/jvm.config", "/.mvn/extensions.xml")
    shared_files = ("pom.xml", "build.gradle", "build.gradle.kts")

    def test_settings(self, name: str, text: str, commands: CommandFacts, original: str) -> object:
        return _maven_settings(text) if name == "pom.xml" else {"test": _gradle_settings(text)}


class Jvm(Language):
    suffixes = ("java", "kt", "scala", "groovy")
    test_folders = ("androidtest", "testfixtures")
    caches = (".gradle/", "surefire-reports/", "failsafe-reports/", "**/build/test-results/")
    loading = _Loading()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        is_spec = stem.endswith("Spec") and suffix in ("scala", "groovy")
        return "/src/main/" not in "/" + path and (is_test_class(stem) or is_spec)

    def build_name(self, path: str, *, is_output: bool) -> str | None:
        """Maven may keep the class of a source that is gone, and Surefire then runs it."""
        match = re.fullmatch(_MAVEN_OUTPUT if is_output else _SOURCE, path)
        return match and "\0".join(match.groups())

    def is_test_folder(self, folder: str) -> bool:
        """Gradle's source sets, such as src/integrationTest."""
        return folder.endswith("Test/") and folder.split("/")[-3:-2] == ["src"]


def _maven_settings(text: str) -> dict[str, list[str]]:
    plugins = (block.partition("</plugin>")[0] for block in text.split("<plugin>")[1:])
    settings = [
        re.sub(r"\s+|<version>[^<]*</version>", "", block)
        for block in plugins
        if "surefire" in block or "failsafe" in block
    ]
    found = {"surefire": settings}
    for key, value in re.findall(rf"<({_MAVEN_SWITCHES})>([^<]*)", text):
        found.setdefault(key, []).append(value)
    return found


def _gradle_settings(text: str) -> list[str]:
    """Each line that speaks of the test task, with the block that it opens."""
    lines = []
    depth = 0
    for line in map(str.strip, text.splitlines()):
        if depth > 0 or re.search(r"^(tasks\.)?test\b|[<(]['\"]?[Tt]est['\"]?[>)]", line):
            lines.append(line)
            depth = max(depth + line.count("{") - line.count("}"), 0)
    return lines
