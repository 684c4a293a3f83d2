"""The one way to search a vault, for one query or for many."""

from __future__ import annotations

from sistem_oss.anlam import fusion as fusing
from sistem_oss.anlam.conditions import QUERY_LIMIT
from sistem_oss.anlam.index import filters
from sistem_oss.anlam.index.filters import Filter
from sistem_oss.anlam.index.reader import Reader
from sistem_oss.anlam.index.vault_index import Index
from sistem_oss.anlam.words.ranking import WordRanker
from sistem_oss.kasa import paths, states
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sistem_oss.anlam.index.note_table import NoteTable, Ranked
    from sistem_oss.anlam.vectors.query import VectorSearch

WORDS = "sozcuk"
MEANING = "anlam"
BOTH = "karma"
LIST = "liste"
_ANY = Filter()


class Query:
    def __init__(self, text: str, project: str | None = None, wanted: Filter = _ANY) -> None:
        self.text = text
        self.project = project
        self.wanted = wanted

    @property
    def has_conditions(self) -> bool:
        return bool(self.project) or any(vars(self.wanted).values())


class Hit:
    def __init__(self, table: NoteTable, note: int, score: float, offset: int) -> None:
        self.source = table.paths[note]
        self.score = score
        self.title = table.titles[note]
        self.body_start = table.body_starts[note]
        self.offset = max(offset, self.body_start)
        """Where the best part begins. A search for many queries at once does not work it out."""
        self.note = note
        self.has_secret = note in table.masked_paths
        self.day = table.days[note]
        """As `date.toordinal` gives it."""


class Answer:
    def __init__(self, mode: str) -> None:
        self.mode = mode
        self.hits: list[Hit] = []
        self.words: dict[str, float] = {}
        """The words that were searched for, with their weights. Only for a single word search."""
        self.error = ""
        """Why there is no answer to this query."""
        self.degraded = ""
        """Why only one side of `karma` answered."""
        self.candidates: list[str] | None = None
        """For `karma`, the notes that either side put forward."""
        self.eligible: int | None = None
        """How many notes meet the conditions, if there are any, or if this is a list."""
        self.archived = 0
        """How many archived notes match as well as the best hit. Only for a single search."""


class Searcher:
    def __init__(self, vault: Vault, *, for_model: bool = False, run_beyin: bool = True) -> None:
        """With `for_model`, only open notes are found. `run_beyin` lets `karma` run `beyin.py`."""
        self.run_beyin = run_beyin
        self.index = Index(vault)
        self.problems: list[str] = []
        """Lines for stderr, as of the last search."""
        self.lacking = 0
        """How many open notes had no vectors, if the last search was by meaning."""
        self.started: VectorSearch | None = None
        """The vector side of the next search, if a command has started it."""
        self.for_model = for_model
        self._word_ranker: tuple[tuple[bytes, bytes], WordRanker] | None = None

    def __enter__(self) -> Searcher:
        return self

    def __exit__(self, *_error: object) -> None:
        self.index.close()

    def search(
        self, queries: Sequence[Query], mode: str, k: int, fusion: str | None = None
    ) -> Iterator[Answer]:
        """An answer for each query, by the vault as it is now. Queries are embedded in batches.

        Raises `AvluError` if no query could be answered.
        """
        for query in queries:
            if len(query.text) > QUERY_LIMIT:
                raise AvluError(f"a query may have at most {QUERY_LIMIT:,} characters")
        run = _Run(self, queries, mode, k, fusion)
        self.problems = self.index.problems + run.problems
        self.lacking = run.lacking
        return map(run.answer, range(len(queries)))

    def listed(self, query: Query, k: int) -> Answer:
        """The newest notes that meet the query's conditions. Its text plays no part."""
        reader, allowed = self.index.fresh(lambda: self.scope(query.wanted, query.project))
        self.problems, self.lacking = self.index.problems, 0
        table, answer = self.index.table, Answer(LIST)
        notes = reader.known if allowed is None else allowed
        newest = sorted(notes, key=lambda note: (-table.days[note], table.paths[note]))
        answer.hits, answer.eligible = [Hit(table, note, 0, 0) for note in newest[:k]], len(notes)
        return answer

    def word_ranker(self, reader: Reader) -> WordRanker:
        key = self.index.table.version, reader.members
        if not self._word_ranker or self._word_ranker[0] != key:
            self._word_ranker = key, WordRanker(reader)
        return self._word_ranker[1]

    def scope(self, wanted: Filter, project: str | None) -> tuple[Reader, set[int] | None]:
        """What a query may know of, and the notes that it may find if they are fewer."""
        members = filters.audience(self.index.table, wanted, for_model=self.for_model)
        reader = Reader(self.index, members, for_model=self.for_model)
        return reader, filters.narrowed(reader, wanted, project)


class _Run:
    """One call of `Searcher.search`. All use of the index file is over once it is made."""

    def __init__(
        self, searcher: Searcher, queries: Sequence[Query], mode: str, k: int, fusion: str | None
    ) -> None:
        self._searcher, self._queries, self._mode, self._k = searcher, queries, mode, k
        self._vault = searcher.index.vault
        self.problems: list[str] = []
        self._meaning: VectorSearch | None = None
        self._no_meaning = ""
        self._asks_beyin = False
        self._by_words: list[list[Ranked]] = []
        self._words: dict[str, float] = {}
        self._fusion = fusing.RRF
        if mode != WORDS:
            self._start_meaning(fusion)
        is_sum = mode == BOTH and self._fusion == fusing.SUM
        self._depth = max(k, fusing.SUM_DEPTH) if is_sum else k

        try:
            searcher.index.fresh(self._read_index)
            if self._meaning:
                self._meaning.wait()
        finally:
            if self._meaning:
                self._meaning.close()
        if self._meaning and self._meaning.damage:
            self.problems.append(self._meaning.damage)
        if self.lacking:
            self.problems.append(f"{self.lacking} note(s) lack vectors; run sistem-anlam dizin")

    def _start_meaning(self, fusion: str | None) -> None:
        from sistem_oss.anlam.providers import selection
        from sistem_oss.anlam.vectors import query as vector_query

        if self._mode == BOTH and self._searcher.run_beyin:
            from sistem_oss.kasa import beyin

            self._asks_beyin = beyin.script(self._vault) is not None
        provider = selection.for_vault(self._vault)
        if self._asks_beyin and fusion == fusing.SUM:
            self.problems.append("beyin.py gives no scores to add up, so rrf is used")
        self._fusion = fusing.RRF if self._asks_beyin else fusion or provider.default_fusion
        started, self._searcher.started = self._searcher.started, None
        try:
            self._meaning = started or vector_query.VectorSearch(
                self._vault, provider, [q.text for q in self._queries]
            )
        except AvluError as error:
            if self._mode == MEANING:
                raise
            self._no_meaning = str(error)

    def _read_index(self) -> None:
        searcher = self._searcher
        self._table = searcher.index.table
        self._scopes = {
            key: searcher.scope(*key) for key in {(q.wanted, q.project) for q in self._queries}
        }
        self._by_words, self._words = [], {}
        is_single = len(self._queries) == 1
        for query in self._queries if self._mode != MEANING else ():
            reader, allowed = self._scopes[query.wanted, query.project]
            ranker, text = searcher.word_ranker(reader), self._searchable(query.text)
            parsed = ranker.parsed(text)
            self._by_words.append(ranker.rank(parsed, self._depth, allowed, locate=is_single))
            self._words = parsed.importances if is_single else {}
        self.lacking = self._meaning.place(searcher.index) if self._meaning else 0
        self._archived = self._archived_rivals() if is_single else 0

    def _searchable(self, text: str) -> str:
        """The index may have been made without the provider's key, which has no shape to go by."""
        if not self._searcher.for_model:
            return text
        from sistem_oss.anlam import masking
        from sistem_oss.ortak.secrets.secret_shapes import MASK

        return masking.mask(text).replace(MASK, " ")

    def _archived_rivals(self) -> int:
        (query,) = self._queries
        is_held_back = not states.ARCHIVE_CODES.isdisjoint(self._table.held_back)
        if self._searcher.for_model or query.wanted.archive or not is_held_back:
            return 0
        from sistem_oss.anlam.index import containing

        reader, allowed = self._searcher.scope(query.wanted.with_archive(), query.project)
        searched = self._scopes[query.wanted, query.project][0].members
        counts = containing.telling_words(reader, query.text, allowed)
        best = max((count for note, count in counts.items() if searched[note]), default=0)
        return sum(count >= best for note, count in counts.items() if not searched[note])

    def _members(self, query: Query) -> set[int]:
        return set(self._scopes[query.wanted, query.project][0].known)

    def _allowed(self, query: Query) -> set[int] | None:
        """For the vector side, where `None` stands for every open note."""
        allowed = self._scopes[query.wanted, query.project][1]
        return self._members(query) if allowed is None and query.wanted.folders else allowed

    def answer(self, number: int) -> Answer:
        answer = Answer(self._mode)
        answer.words, answer.archived = self._words, self._archived
        query = self._queries[number]
        if (allowed := self._scopes[query.wanted, query.project][1]) is not None:
            answer.eligible = len(allowed)
        if self._mode == WORDS:
            ranked = self._by_words[number]
        elif self._mode == MEANING:
            ranked, answer.error = self._by_meaning(number)
        else:
            ranked = self._fused(number, answer)
        answer.hits = [Hit(self._table, *found) for found in ranked[: self._k]]
        return answer

    def _by_meaning(self, number: int) -> tuple[list[Ranked], str]:
        if not self._meaning:
            return [], self._no_meaning
        allowed = self._allowed(self._queries[number])
        try:
            return self._meaning.rank(number, self._depth, allowed), ""
        except AvluError as error:
            return [], str(error)

    def _fused(self, number: int, answer: Answer) -> list[Ranked]:
        words = self._by_words[number]
        vectors, answer.degraded = self._by_meaning(number)
        if self._asks_beyin:
            try:
                words = self._by_beyin(number)
            except AvluError as error:
                answer.degraded = answer.degraded or f"{error}; the built-in word search stood in"
        offsets = {note: offset for note, _, offset in vectors + words}
        answer.candidates = [self._table.paths[note] for note in offsets]
        if not vectors:
            return words
        fuse = fusing.weighted_sum if self._fusion == fusing.SUM else fusing.reciprocal_rank
        fused = fuse(*({note: score for note, score, _ in side} for side in (words, vectors)))
        return [(note, score, offsets[note]) for note, score in fused.items()]

    def _by_beyin(self, number: int) -> list[Ranked]:
        """beyin's order, but only of the notes that this index allows: it knows no archive."""
        from sistem_oss.kasa import beyin

        query = self._queries[number]
        reply = beyin.context(self._vault, query.text, query.project, self._k)
        if reply.stale:
            raise AvluError(f"beyin.py has not synced {reply.stale} changed note(s)")
        allowed = self._allowed(query)
        numbers = {
            paths.key(self._table.paths[note]): note
            for note in (self._members(query) if allowed is None else allowed)
        }
        named = dict.fromkeys(map(paths.key, reply.sources))
        found = [numbers[key] for key in named if key in numbers][: self._k]
        offsets = {note: offset for note, _, offset in self._by_words[number]}
        return [(note, 1 / rank, offsets.get(note, 0)) for rank, note in enumerate(found, 1)]
