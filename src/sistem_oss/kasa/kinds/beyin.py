"""beyin, which keeps notes in three folders, and its own records beside them."""

from collections.abc import Collection

from sistem_oss.kasa import paths, states
from sistem_oss.kasa.kinds.kind import Kind


class Beyin(Kind):
    name = "beyin"
    marker = "beyin.py"
    own_folders = ("araclar/beyin-puan",)
    not_notes = ("receipts/",)
    searches_only_note_folders = True
    reports_folder = results_folder = "araclar/beyin-puan/sonuclar"

    @classmethod
    def is_at(cls, place: str, note_folders: Collection[str] | None) -> bool:
        return note_folders is not None and (
            super().is_at(place, note_folders)
            or any(folder.startswith("knowledge/") for folder in note_folders)
        )

    def reasons(self, path: str) -> states.Reasons:
        is_digest = paths.key(path) == "knowledge/v3/outcomes.md"
        return {states.GENERATED: "it is generated"} if is_digest else {}
