"""What a trace tells a reviewer: `kapsam`, and the `kosulmayan` notices."""

from collections.abc import Iterator

from sistem_oss.akis.model.verdict import Coverage, Notice
from sistem_oss.akis.tracing.source import Seen, Source
from sistem_oss.akis.tracing.tracer import Trace
from sistem_oss.ortak.text import listed


def runnable(trace: Trace) -> dict[Source, Seen]:
    """The files with a changed line that can run."""
    return {
        source: seen
        for source, seen in sorted(trace.files.items(), key=lambda item: item[0].path)
        if seen.ran or seen.missed
    }


def _is_unknown(source: Source, seen: Seen) -> bool:
    """A doubt does not matter where every changed line was seen to run."""
    return bool(seen.doubt and (seen.missed & source.with_words or not seen.ran))


def coverage(trace: Trace) -> tuple[Coverage | None, str]:
    """The counts over the files that could be followed, and why the others could not."""
    changed = ran = 0
    unknown: dict[str, list[str]] = {}
    for source, seen in runnable(trace).items():
        if _is_unknown(source, seen):
            unknown.setdefault(seen.doubt, []).append(source.path)
        else:
            ran += len(seen.ran & source.with_words)
            changed += len((seen.ran | seen.missed) & source.with_words)
    notes = [f"Not traced: {listed(paths)} ({doubt})." for doubt, paths in unknown.items()]
    return None if unknown and not changed else Coverage(changed, ran), " ".join(notes)


def notices(trace: Trace) -> list[Notice]:
    found = []
    for source, seen in runnable(trace).items():
        ranges = [] if seen.doubt else list(_ranges(source, seen))
        for first, last in ranges:
            text = "No test ran " + ("this line." if first == last else "these lines.")
            text = text if seen.is_loaded else "No test that ran loads this file."
            found.append(Notice("kosulmayan", source.path, text, first, last))
    return found


def _ranges(source: Source, seen: Seen) -> Iterator[tuple[int, int]]:
    """A range goes on over comments and the like, and ends at code that ran or did not change."""
    borders = seen.ran | (source.with_words - source.changed)
    missed: list[int] = []
    for line in [*sorted(seen.missed | borders), 0]:
        if line in seen.missed:
            missed += [line] if missed or line in source.with_words else []
        elif missed:
            yield missed[0], missed[-1]
            missed = []
