"""`madde.log`: how each item's command ended."""

from collections.abc import Iterable

from sistem_oss.akis.documents.contract import command_hash
from sistem_oss.akis.model.terms import Item
from sistem_oss.akis.model.verdict import ItemRun
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

_LIMIT = 256 * files.MB
_KEYS = ("madde", "komut_sha256", "agac_ozeti", "cikis", "cikti")


def render(rows: Iterable[ItemRun]) -> str:
    return "".join(files.json_line(dict(zip(_KEYS, row, strict=True))) for row in rows)


def read(path: str) -> list[ItemRun]:
    rows = []
    for line, row in files.read_json_lines(path, _LIMIT):
        try:
            # Through `str`, so that neither `false` nor 0.5 is read as 0.
            number, code = int(str(row["madde"])), int(str(row["cikis"]))
            rows.append(
                ItemRun(number, row["komut_sha256"].lower(), str(row.get("agac_ozeti")), code, "")
            )
        except (KeyError, ValueError, AttributeError):
            raise AvluError(
                f"{path}:{line} needs `madde`, `komut_sha256` and `cikis`; see `madde-kos`"
            ) from None
    return rows


def green(items: Iterable[Item], rows: Iterable[ItemRun]) -> set[int]:
    """The items whose present command passed when it last ran."""
    last = {(row.number, row.command_hash): row.exit_code for row in rows}
    return {
        item.number for item in items if last.get((item.number, command_hash(item.command))) == 0
    }
