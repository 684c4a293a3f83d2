"""What the index remembers of every note, so that it need read only those that changed."""

import marshal
from collections import Counter, defaultdict
from typing import Any

from sistem_oss.anlam.index import stamps
from sistem_oss.anlam.index.note_table import checksum
from sistem_oss.kasa import contents, links, states
from sistem_oss.kasa.note import Note
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.text import fold

_MOST_LINK_TEXTS = 100


class Catalogue:
    def __init__(self, stored: bytes | None) -> None:
        self.stamps: dict[str, tuple[int, ...]] = {}
        self.checksums: dict[str, int] = {}
        self.cards: dict[str, bytes] = {}
        """What bears on other notes: the `Note` without its text, and its links."""
        self.policy = b""
        self.indexed: dict[str, tuple[int, tuple[str, ...]]] = {}
        """For each note in the index, its number and the link texts that it was indexed with."""
        self.live: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        """For each live note, the texts of the links to it, and its projects."""
        self.held_back: dict[str, int] = {}
        self.all_notes = 0
        self.open: list[str] = []
        self.problems: list[str] = []
        vars(self).update(marshal.loads(stored) if stored else {})

    def dump(self) -> bytes:
        return marshal.dumps(vars(self))

    def forget(self, path: str) -> None:
        for known in (self.checksums, self.cards):
            known.pop(path, None)

    def read(self, vault: Vault, path: str) -> Note | None:
        card = self.cards.get(path)
        before = Note(*marshal.loads(card)[0]).supersedes if card else []
        self.forget(path)
        found = contents.read(vault, path, before)
        if states.UNOPENED in found.reasons:
            # The cause may pass without the file changing.
            self.stamps[path] = stamps.UNKNOWN
        facts = found._replace(text="", body_start=0, fields={}, heading="")
        # A note that may not be sent lends no link texts: a model could probe for them by `mcp`.
        lent = links.find(found.text) if found.sendable else ()
        shown = sorted({(link.target, link.text) for link in lent if link.text})
        self.cards[path] = marshal.dumps((tuple(facts), shown), stamps.COMPARABLE)
        self.checksums[path] = checksum(found.text)
        return found

    def judge(self) -> None:
        """Work out from the cards which notes are live, and how others link to them."""
        cards: dict[str, Any] = {path: marshal.loads(card) for path, card in self.cards.items()}
        judged = contents.Contents((Note(*facts) for facts, _ in cards.values()), self.policy)
        live = [found for found in judged.notes.values() if found.live]
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source in (found for found in live if found.sendable):
            for name, shown in cards[source.path][1]:
                if target := judged.resolver.resolve(name, source.path):
                    counts[target][shown] += 1
        self.live = {
            found.path: (_most_used(counts.get(found.path, {})), tuple(map(fold, found.projects)))
            for found in live
        }
        self.open = [found.path for found in live if found.sendable]
        self.held_back = judged.counts
        self.all_notes, self.problems = len(judged.chosen), judged.problems


def _most_used(counts: dict[str, int]) -> tuple[str, ...]:
    return tuple(sorted(counts, key=lambda text: (-counts[text], text))[:_MOST_LINK_TEXTS])
