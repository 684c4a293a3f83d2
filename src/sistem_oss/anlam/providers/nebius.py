"""Nebius Token Factory, the default provider."""

from sistem_oss.anlam.providers.base import Provider


class Nebius(Provider):
    name = "nebius"
    header_file = "vektorler.json"
    own_base = "https://api.tokenfactory.nebius.com/v1"
    own_model = "Qwen/Qwen3-Embedding-8B"
    batch_size = 32
    default_fusion = "rrf"

    def as_query(self, text: str) -> str:
        return f"Instruct: Given a question, retrieve the notes that answer it\nQuery:{text}"
