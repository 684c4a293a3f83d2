"""Gemini's context sentences, which say where in its note a chunk stands."""

import os
from collections.abc import Container

from sistem_oss.anlam import masking
from sistem_oss.anlam.providers import errors
from sistem_oss.anlam.providers.base import Provider
from sistem_oss.anlam.vectors.excerpts import Excerpt
from sistem_oss.ortak import files
from sistem_oss.ortak.errors import AvluError

MODEL = "gemini-3.5-flash-lite"
_VERSION = 1
_LIMIT = 1024 * files.MB
_LONGEST_SENTENCES = 600
_PROMPT = """<note title="{title}">
{note}
</note>
<chunk>
{chunk}
</chunk>
In one or two sentences, in the language of the note, say what this chunk is about and how it fits
into the note, so that a search can find it. Write only those sentences."""


class Contexts:
    """Sentences cost money too, so each goes to a journal at once, and `save` folds that in."""

    def __init__(self, cache: str) -> None:
        self._path = os.path.join(cache, "baglam.json")
        self._journal = os.path.join(cache, "baglam.jsonl")
        self._sentences: dict[str, str] = {}
        if os.path.exists(self._path):
            match files.read_json(self._path, _LIMIT):
                case {"surum": version, "baglam": dict(saved)} if version == _VERSION:
                    self._sentences = saved
                case _:
                    raise AvluError(f"{self._path} has an unknown format (surum); update avlu")
        try:
            for _, row in files.read_json_lines(self._journal, _LIMIT):
                self._sentences |= row
        except (FileNotFoundError, AvluError):
            # There is no journal, or a power cut tore its last line.
            pass

    def has(self, excerpt: Excerpt) -> bool:
        return excerpt.key.hex() in self._sentences

    def added(self, excerpt: Excerpt, provider: Provider, patience: float) -> str:
        """The excerpt's text under its context."""
        key = excerpt.key.hex()
        if key not in self._sentences:
            prompt = _PROMPT.format(title=excerpt.title, note=excerpt.opening, chunk=excerpt.text)
            self._sentences[key] = _ask(provider, prompt, patience)
            files.append_json_line(self._journal, {key: self._sentences[key]})
        sentences = self._sentences[key]
        return f"Bağlam: {sentences}\n\n{excerpt.text}" if sentences else excerpt.text

    def keep_only(self, keys: Container[bytes]) -> None:
        """Forget what was said about chunks that have since been deleted or made private."""
        kept = {key: said for key, said in self._sentences.items() if bytes.fromhex(key) in keys}
        if len(kept) < len(self._sentences):
            self._sentences = kept
            files.write_json(self._path, {"surum": _VERSION, "baglam": kept})

    def save(self) -> None:
        if os.path.exists(self._journal):
            files.write_json(self._path, {"surum": _VERSION, "baglam": self._sentences})
            os.unlink(self._journal)


def _ask(provider: Provider, prompt: str, patience: float) -> str:
    body = {
        "contents": [{"parts": [{"text": prompt}]}],
        "generationConfig": {"maxOutputTokens": 256},
    }
    try:
        reply = provider.post(f"/models/{MODEL}:generateContent", body, patience)
    except AvluError as error:
        advice = f"that was {MODEL}, which BEYIN_ANLAM_BAGLAM=0 turns off"
        kind = errors.RefusedError if isinstance(error, errors.RefusedError) else AvluError
        raise kind(f"{error} ({advice})") from None
    match reply:
        case {"candidates": [{"content": {"parts": [*parts]}}, *_]}:
            said = (
                str(p.get("text", ""))
                for p in parts
                if isinstance(p, dict) and not p.get("thought")
            )
            text = masking.mask("".join(said))
            return " ".join(text.split())[:_LONGEST_SENTENCES]
    # A blocked prompt has no candidates, and the chunk goes without a context.
    return ""
