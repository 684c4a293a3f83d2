"""Maven, with Surefire and Failsafe."""

from collections.abc import Sequence

from sistem_oss.akis.runners.jvm.report_folders import BuildTool
from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Suite

_TESTING = {"test", "integration-test", "package", "verify"}
_PUBLISHING = {"install", "deploy"}


class Maven(BuildTool):
    name = "maven"
    manifests = ("pom.xml",)
    programs = ("mvn", "mvnd", "mvnw")
    output = "target"
    report_folders = ("surefire-reports", "failsafe-reports")

    def detect(self, place: Place) -> Suite | None:
        if not place.has("pom.xml"):
            return None
        program = "./mvnw" if place.has("mvnw") else "mvn"
        covers = (place.folder,) if "<module>" in place.text("pom.xml") else ()
        return Suite(place.folder, self.name, program, "-B test", covers)

    def is_started_by(self, arguments: Sequence[str]) -> bool:
        return not (_TESTING | _PUBLISHING).isdisjoint(arguments)

    def does_more(self, arguments: Sequence[str]) -> bool:
        """Any plugin may be bound to a later phase, or be named as `plugin:goal`."""
        goals = (word for word in arguments if word[:1] not in "-:")
        return any(":" in goal or goal in (_TESTING | _PUBLISHING) - {"test"} for goal in goals)

    def prepare(self, run: Run) -> None:
        super().prepare(run)
        if self.is_used(run) and run.exits_zero:
            run.extend("MAVEN_OPTS", "-Dmaven.test.failure.ignore=true", " ", ())
