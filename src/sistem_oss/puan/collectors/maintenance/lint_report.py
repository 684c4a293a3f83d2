"""Reads a linter's findings from SARIF, or from the JSON of ESLint, Cargo or `go vet`."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

_DOCUMENT_START = re.compile(r'^(?:\{\s*+["}]|\[\s*+[{\]])', re.MULTILINE)
_DECODER = json.JSONDecoder()


def is_go_vet(command: Sequence[str]) -> bool:
    """Its clean report is `{}`, which from any other program would mean nothing."""
    return list(command[:2]) == ["go", "vet"] and "-json" in command


def broken_rules(command: Sequence[str], output: str) -> list[str] | None:
    """The rule of each finding. None unless `output` holds a whole report."""
    try:
        documents = list(_documents(output))
        if is_go_vet(command):
            return _go_vet(documents)
        if documents and "reason" in documents[0]:
            return _cargo(documents)
        reports = [_eslint(one) if isinstance(one, list) else _sarif(one) for one in documents]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return [rule for report in reports for rule in report] if reports else None


def _documents(output: str) -> Iterator[Any]:
    """`npm run` prints a banner before the report, and some linters a summary after it."""
    end = 0
    while start := _DOCUMENT_START.search(output, end):
        document, end = _DECODER.raw_decode(output, start.start())
        yield document


def _sarif(document: dict[str, Any]) -> list[str]:
    runs = document["runs"]
    calls = (call for run in runs for call in run.get("invocations", ()))
    if not runs or any(call.get("executionSuccessful") is False for call in calls):
        raise ValueError("the linter did not finish")
    return [
        str(result.get("ruleId") or "other")
        for run in runs
        for result in run["results"]
        if result.get("kind", "fail") == "fail" and not result.get("suppressions")
    ]


def _eslint(linted_files: list[dict[str, Any]]) -> list[str]:
    if not linted_files:
        raise ValueError("no file was linted")
    messages = (message for file in linted_files for message in file["messages"])
    return [str(message.get("ruleId") or "other") for message in messages]


def _cargo(events: list[dict[str, Any]]) -> list[str]:
    if events[-1]["reason"] != "build-finished":
        raise ValueError("the build did not finish")
    messages = (event["message"] for event in events if event["reason"] == "compiler-message")
    # Cargo repeats a finding for each target, and its summaries point at no code.
    unique = {message["rendered"]: message["code"] for message in messages if message["spans"]}
    return [code["code"] if code else "other" for code in unique.values()]


def _go_vet(documents: list[dict[str, Any]]) -> list[str]:
    packages = (package for document in documents for package in document.values())
    return [rule for package in packages for rule, found in package.items() for _ in found]
