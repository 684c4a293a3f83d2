"""Runners that the gate knows by name only. They report if the command writes to `$AKIS_JUNIT`."""

from sistem_oss.akis.runners.runner import Runner


class Unread(Runner):
    programs = ("bats", "phpunit", "jasmine", "uvu")


class Dotnet(Runner):
    programs = ("dotnet",)
    verb = "test"
