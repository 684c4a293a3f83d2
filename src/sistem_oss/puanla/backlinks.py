"""Which notes point to each note."""

from sistem_oss.kasa import links
from sistem_oss.kasa.contents import Contents

Backlinks = dict[str, dict[str, list[links.Link]]]
"""By target, then by linking note. Offsets are into that note's whole text."""


def collect(contents: Contents) -> Backlinks:
    found: Backlinks = {}
    for note in contents.chosen.values():
        for link in links.mentions(note.text, note.kind):
            if target := contents.resolver.resolve(link.target, note.path):
                found.setdefault(target, {}).setdefault(note.path, []).append(link)
    return found
