"""A search's results as a person at a terminal reads them."""

from sistem_oss.anlam import results, search
from sistem_oss.ortak import cli
from sistem_oss.ortak.terminal import paint
from sistem_oss.ortak.text import printable


def show(found: results.Found) -> None:
    is_list = found.document["yontem"] == search.LIST
    for record, (best, *others) in zip(found.document["records"], found.snippets, strict=True):
        place = paint(printable(f"{record['source']}:{best.line}"), "green")
        day = f"  {record['tarih']}" if is_list else ""
        print(f"{place}{day}  {paint(printable(record['baslik']), 'bold')}")
        if best.text:
            print(f"    {_highlighted(best.text, best.marks)}")
        # A list of notes is easier to scan with one line for each.
        for other in others if found.is_of_one_note else ():
            print(f"    {paint(f'{other.line}:', 'green')} {_highlighted(other.text, other.marks)}")
    if not found.snippets:
        cli.warn("no note matches")


def _highlighted(text: str, marks: list[tuple[int, int]]) -> str:
    text = "".join(" " if character.isspace() else character for character in text)
    pieces: list[str] = []
    position = 0
    for start, end in marks:
        pieces += printable(text[position:start]), paint(printable(text[start:end]), "yellow")
        position = end
    return " ".join("".join([*pieces, printable(text[position:])]).split())
