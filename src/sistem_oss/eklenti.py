"""Runs an `[[olcut]]` plugin: any command that prints JSON with a number in it."""

import json
from collections.abc import Mapping, Sequence

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.files import MB
from sistem_oss.ortak.numbers import is_number
from sistem_oss.ortak.system import process

OUTPUT_LIMIT = 4 * MB


def run(
    argv: Sequence[str],
    field: str,
    *,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    exit_codes: Sequence[int] = (0,),
) -> float:
    """The number at the dotted path `field`. Without one, `AvluError` gives the reason."""
    result = process.run(argv, cwd=cwd, env=env, timeout=timeout, limit=OUTPUT_LIMIT)
    if result.timed_out:
        raise AvluError(f"the command ran past its time limit (zaman_asimi) of {timeout:g} s")
    if result.truncated:
        raise AvluError(f"the command printed more than {OUTPUT_LIMIT // MB} MB")
    if result.code not in exit_codes:
        raise AvluError(f"the command exited {result.code}: {result.complaint()}".rstrip(": "))
    try:
        document = json.loads(result.stdout.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        cause = f" (exit {result.code}: {result.complaint()})" if result.code else ""
        raise AvluError(f"the command's output is not one JSON document{cause}") from None
    return _number_at(document, field)


def _number_at(value: object, field: str) -> float:
    for key in field.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict) or key not in value:
            raise AvluError(f"the command's output has no field {field}")
        value = value[key]
    if not is_number(value):
        raise AvluError(f"{field} in the command's output is not a finite number")
    return value
