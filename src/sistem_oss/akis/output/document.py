"""A verdict as the JSON document that programs read."""

from sistem_oss.akis.model.verdict import Notice, Verdict, Violation

_VERSION = 1
_OUTPUT_KEPT = 8000


def of_error(message: str) -> dict[str, object]:
    return of(Verdict([])) | {"sonuc": "denetlenemedi", "hata": message}


def of(verdict: Verdict) -> dict[str, object]:
    document: dict[str, object] = {
        "surum": _VERSION,
        "sonuc": verdict.outcome,
        "ihlaller": [*map(_violation, verdict.violations)],
        "degisen": verdict.changed or [],
    }
    if verdict.digest:
        document |= _whole(verdict)
    failed = (run for run in verdict.runs if run.name == "bitti" and run.is_at_fault)
    optional = {
        "taban": verdict.base and verdict.base.value,
        "bitti": verdict.done and verdict.done.value,
        "cikti": next((run.output[-_OUTPUT_KEPT:] for run in failed), None),
        "kanit": verdict.proving_tests,
        "gizli_kalan": verdict.hidden_failures,
        "susturmalar": [{"yol": s.path, "satir": s.line} for s in verdict.suppressions] or None,
        "onay_komutu": verdict.approval or None,
        "kirmizi_komutu": verdict.with_red or None,
        "serit": verdict.lane,
    }
    return document | {key: value for key, value in optional.items() if value is not None}


def _whole(verdict: Verdict) -> dict[str, object]:
    census, coverage, mutation = verdict.census, verdict.coverage, verdict.mutation
    return {
        "karar": verdict.decision,
        "dikkat": [*map(_notice, verdict.notices)],
        "ozet": verdict.digest,
        "sayim": census and census.tests,
        "sayim_notu": census and census.note,
        "sayim_muaf": census and census.exempt,
        "kip": verdict.mode,
        "kosular": [{"ad": run.name, "sonuc": run.counts} for run in verdict.runs],
        "yesile_donen": verdict.now_green,
        "yeni_testler": verdict.new_tests,
        "kalan_testler": verdict.failing_tests,
        "commit_disi": verdict.uncommitted,
        "kapsam": coverage and {"degisen": coverage.changed, "kosulan": coverage.ran},
        "kapsam_notu": verdict.coverage_note
        or (None if coverage else "No passing run was traced."),
        "mutasyon": mutation
        and {
            "denenen": mutation.tried,
            "yakalanan": mutation.noticed,
            "denenmeyen": mutation.untried,
        },
    }


def _violation(found: Violation) -> dict[str, object]:
    row: dict[str, object] = {"kural": found.rule, "yol": found.path, "aciklama": found.explanation}
    return row | ({"satir": found.line} if found.line else {})


def _notice(found: Notice) -> dict[str, object]:
    return {
        "tur": found.kind,
        "yol": found.path,
        "satir": found.line or None,
        "son_satir": max(found.line, found.last_line) or None,
        "aciklama": found.explanation,
    }
