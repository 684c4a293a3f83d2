"""Google's Gemini API."""

from __future__ import annotations

from sistem_oss.anlam.providers.base import CONTEXT, Provider

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any


class Gemini(Provider):
    name = "gemini"
    header_file = "vektorler-gemini.json"
    own_base = "https://generativelanguage.googleapis.com/v1beta"
    own_model = "gemini-embedding-2"
    batch_size = 32
    default_fusion = "rrf"

    def __init__(self, settings: Mapping[str, str]) -> None:
        super().__init__(settings)
        self.writes_context = settings.get(CONTEXT) != "0"

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key}

    def as_document(self, title: str, text: str) -> str:
        return f"title: {title or 'none'} | text: {text}"

    def as_query(self, text: str) -> str:
        return f"task: search result | query: {text}"

    def _request(self, texts: Sequence[str]) -> tuple[str, object]:
        # Several parts in one request would fuse into one vector.
        shared = {"model": f"models/{self.model}", "outputDimensionality": 1536}
        requests = [{**shared, "content": {"parts": [{"text": text}]}} for text in texts]
        return f"/models/{self.model}:batchEmbedContents", {"requests": requests}

    def _embeddings(self, reply: Any) -> list[Any]:
        return [item["values"] for item in reply["embeddings"]]
